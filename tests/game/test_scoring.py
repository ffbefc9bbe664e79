import pickle

import numpy as np
import pytest

from golfsim.common.errors import InputError
from golfsim.game.scoring import OBJECTIVES, STROKES, TRADITIONAL, WIN, as_objective


@pytest.mark.parametrize("objective", OBJECTIVES.values(), ids=str)
def test_an_ending_with_fewer_cards_is_never_worth_less(objective):
    worths = objective.worth(np.arange(36))
    assert worths.tolist() == [objective.worth(left) for left in range(36)]
    assert (np.diff(worths) <= 0).all()
    assert worths[0] > worths[-1]
    assert pickle.loads(pickle.dumps(objective)) is objective


def test_objectives_are_found_by_name():
    assert (as_objective(" Strokes"), as_objective(WIN)) == (STROKES, WIN)
    with pytest.raises(InputError, match="Did you mean 'strokes'"):
        as_objective("stroke")


def test_scoring_changes_only_how_strokes_count():
    assert [each.scored("traditional") for each in (WIN, STROKES)] == [WIN, TRADITIONAL]
    assert STROKES.scored("strokes") is STROKES
