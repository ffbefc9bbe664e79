import csv
import json
from itertools import groupby
from pathlib import Path

import pandas as pd
import pytest

import golfsim
from golfsim import DRAW, InputError, Variant
from golfsim.game.deals.decks import Deck
from golfsim.game.position import line_of
from golfsim.studies.balancing import balance as balancing
from golfsim.studies.balancing.levels import targets_of

TWINS = {"peaks": 2, "height": 4, "face_down": True, "rules": "wrap"}
SMALL = "--deals", 300, "--stock", "8-10"


@pytest.fixture
def levels():
    Path("levels").mkdir()
    Path("levels/level-10.json").write_text(json.dumps(TWINS | {"peaks": 3}))
    Path("levels/level-2.toml").write_text(
        'peaks = 2\nheight = 4\nface_down = true\nrules = "wrap"'
    )
    return Path("levels")


def test_the_figures_are_those_of_run_and_of_games_played_one_by_one():
    player, deals = golfsim.load_player("person(skill=0.9)"), 300
    row = golfsim.balance(TWINS, stock=12, player=player, deals=deals, extra=3).table.iloc[0]
    game = golfsim.load_game(TWINS | {"stock": 12})
    games = golfsim.run(game=game, players=player, deals=deals).games()
    won, lost = games[games["strokes"] == 0], games[games["strokes"] > 0]
    assert row["win_rate"] == len(won) / deals
    assert row["close_wins"] == (won["stock_left"] <= 2).mean()
    assert row["near_misses"] == (lost["strokes"] <= 2).mean()

    variant, longer = Variant(game=game), Variant(game=game.with_stock(15))
    streaks, rescued = [], 0
    for number in range(1, deals + 1):
        key = Deck(game=game).player_key(number)
        moves = player.moves(golfsim.deal(number, game=game), variant, key)
        runs = (len([*run]) for is_draw, run in groupby(moves, DRAW.__eq__) if not is_draw)
        streaks.append(max(runs, default=0))
        stuck = line_of(golfsim.deal(number, game=longer.game), moves, longer)[-1]
        if stuck.cards_left:
            rescued += not line_of(stuck, player.moves(stuck, longer, key), longer)[-1].cards_left
    assert row["mean_longest_streak"] == pytest.approx(sum(streaks) / deals)
    assert row["rescued"] == rescued / len(lost) > 0


def test_the_stock_nearest_each_target_is_chosen_and_hopeless_levels_are_flagged():
    levels = [TWINS | {"name": name} for name in ("fair", "hard", "easy")]
    found = golfsim.balance(levels, target={"fair": "30%", "hard": 0.99, "easy": 0}, deals=2000)
    chosen = found.nearest[found.nearest["player"] == found.aimed_at].set_index("level")
    rates = found.table.query("level == 'fair' and player == @found.aimed_at")["win_rate"]
    assert abs(chosen["win_rate"]["fair"] - 0.3) == (rates - 0.3).abs().min()
    assert [flag.partition(",")[0] for flag in chosen["flag"]][1:] == ["too hard", "too easy"]
    assert max(map(len, str(found).splitlines())) <= 80


def test_a_level_with_no_choices_is_all_luck():
    found = golfsim.balance({"columns": [6], "rules": "wrap"}, player="first,tallest", target=0.1)
    assert "all luck" in found.nearest["flag"][0]


def test_csv_and_json_have_a_row_for_each_level_player_and_stock(cli, levels):
    rows = json.loads(cli("balance", levels, *SMALL, "--format", "json").stdout)
    lines = list(
        csv.DictReader(cli("balance", levels, *SMALL, "--format", "csv").stdout.splitlines())
    )
    assert len(rows) == len(lines) == 2 * 3 * 3
    assert list(dict.fromkeys(row["level"] for row in rows)) == ["level-2", "level-10"]
    named = {"player", "stock", "deals", "win_rate", "close_wins", "near_misses", "rescued"}
    assert named | {"mean_longest_streak"} <= rows[0].keys()


def test_a_folder_resumes_and_plays_only_what_changed(cli, levels, monkeypatch):
    played, counted = [], balancing.counts_at
    monkeypatch.setattr(
        balancing, "counts_at", lambda *given: played.append(given) or counted(*given)
    )
    cli("balance", levels, *SMALL, "--out", "out")
    assert {"balance.csv", "difficulty.png", "stocks.png"} < {x.name for x in Path("out").iterdir()}
    played.clear()
    (levels / "level-10.json").write_text(json.dumps(TWINS | {"peaks": 3, "face_down": False}))
    resumed = golfsim.balance(levels, deals=300, stock="8-10", out="out")
    assert {each[1].game.name for each in played} == {"level-10"}
    pd.testing.assert_frame_equal(
        resumed.table, golfsim.balance(levels, deals=300, stock="8-10").table
    )


def test_damaged_counts_are_played_again():
    asked = {"deals": 300, "stock": 9, "player": "person", "out": "out"}
    first = golfsim.balance(TWINS, **asked)
    (file,) = Path("out/counts").iterdir()
    file.write_text(file.read_text().replace('"9": [', '"9": [1'))
    with pytest.warns(golfsim.InputNotice, match="damaged"):
        pd.testing.assert_frame_equal(golfsim.balance(TWINS, **asked).table, first.table)


def test_one_bad_file_is_named_and_costs_no_other_level(cli, levels):
    (levels / "level-3.json").write_text('{"peaks": 2, "height": 4, "locks": [3]}')
    result = cli("balance", levels, *SMALL, exit_code=2)
    assert "level-3.json" in result.stderr and "'locks'" in result.stderr
    assert "level-2" in result.stdout and "level-10" in result.stdout


@pytest.mark.parametrize(
    "text",
    [
        "one, 40%\ntwo, 0.5\n",
        "Level;Target\r\none.json;40 %\r\ntwo;0,5\r\n",
        "Targets\nrate,level,note\n40%,one,checked\n50%,two,\n",
        '{"one": 0.4, "two": "50%"}',
        'one = "40%"  # The tutorial.\ntwo = 50\n',
    ],
)
def test_targets_are_read_as_people_write_them(text):
    Path("targets.csv").write_text(text, encoding="utf-8-sig")
    assert targets_of("targets.csv") == {"one": 0.4, "two": 0.5}


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"stock": "24-8"}, "like 14, 8-24"),
        ({"target": "140%"}, "like 40%"),
        ({"player": "winnable"}, "plays no moves"),
        ({"target": {"other": 0.4}}, "targets have none"),
        ({"stock": 60}, "decks = 2"),
    ],
)
def test_bad_requests_say_how_to_mend_them(asked, words):
    with pytest.raises(InputError, match=words):
        golfsim.balance(TWINS, **asked)
