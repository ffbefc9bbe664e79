"""Parameters as functions declare them and as people type them."""

import pytest

from golfsim import InputError, heuristic, load_player
from golfsim.players.spec import PlayerSpec


@heuristic(limits={"weights": (-9, 9)})
def weighted(play, weights=(1, 0.5, 2), steps=(1, 2)):
    return weights[0] * play.height + steps[1] * play.rank


def test_a_tuple_is_a_parameter_whose_name_reads_back():
    player = weighted(weights=[2, 0, -1], steps=range(2))
    assert player.name == "weighted(weights=(2.0, 0.0, -1.0), steps=(0, 1))"
    label, [term] = PlayerSpec.parse(f"best = {player.name}")
    assert (label, weighted(**term.parameters).identity) == ("best", player.identity)
    assert weighted(weights=(1, 0.5, 2)).name == "weighted"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"weights": 1}, "must be 3 numbers"),
        ({"weights": (1, 2)}, "must be 3 numbers"),
        ({"weights": (1, 2, 10)}, "from -9 to 9"),
        ({"weights": (1, 2, float("nan"))}, "from -9 to 9"),
        ({"steps": (1, 2.5)}, "whole number"),
    ],
)
def test_a_wrong_tuple_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        weighted(**values)


@pytest.mark.parametrize("default", [(), (1, "a"), ((1,), (2,)), [1, 2], (0,) * 65, None])
def test_a_default_that_is_not_numbers_is_refused(default):
    with pytest.raises(InputError, match="a tuple of up to 64 numbers"):
        heuristic(lambda play, weights=default: 0)


@pytest.mark.parametrize("call", ["stream={[]:1}", "stream=" + "-" * 9000 + "1", "1", "**{}"])
def test_parameters_that_cannot_be_read_are_an_input_error(call):
    with pytest.raises(InputError, match="Cannot read the parameters"):
        load_player(f"random({call})")
