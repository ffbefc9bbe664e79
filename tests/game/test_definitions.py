"""Game files, as a designer writes them."""

from pathlib import Path

import pytest

from golfsim.common.errors import InputError
from golfsim.game.definitions import load_game
from golfsim.game.games import GAMES


def game_in(text, file="mine.toml"):
    Path(file).write_text(text)
    return load_game(file)


def test_peaks_are_those_of_the_built_in_games():
    assert game_in("peaks = 3\nheight = 4\nface_down = true") == GAMES["tripeaks"]
    assert game_in("peaks = 1\nheight = 7") == GAMES["escalator"]
    assert GAMES["tripeaks"].layout.covered_by[:10] == tuple(
        (left, left + 1) for left in (3, 5, 7, 9, 10, 12, 13, 15, 16, 18)
    )
    assert game_in("peaks = 2\nheight = 2") == game_in("covered_by = [[3, 4], [4, 5], [], [], []]")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("peaks = 3", "peaks = 3 and height = 4"),
        ("peaks = 0\nheight = 3", "at least 1 peak"),
        ("peaks = 1000000000\nheight = 1000000000", "at most 60 cards"),
        ("columns = [5]\nrules = wrap", "line 2, .*text in straight quotes"),
        ("columns = [5]\nface_down = True", "line 2, .*lower case"),
        ("[game]\ncolumns = [5]", r"Take out the line \[game\]"),
        ("columns = [5]\nname = '6x6'", "built-in game"),
    ],
)
def test_a_slip_gets_its_remedy(text, message):
    with pytest.raises(InputError, match=message):
        game_in(text)


def test_a_name_stays_text_in_a_notebook():
    assert "&lt;i&gt;" in game_in("columns = [5]\nname = '<i>'")._repr_html_()
