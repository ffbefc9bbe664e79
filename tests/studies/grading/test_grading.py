import io
import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import golfsim
from golfsim import InputError, InputNotice, Variant
from golfsim.game.deals.block import Block
from golfsim.game.deals.decks import Deck
from golfsim.players.built_in import perfect as winnability
from golfsim.solver.memory import TooHard
from golfsim.studies.grading.grading import GRADES, TRIES


@pytest.fixture(scope="module")
def table():
    return golfsim.grade(150, workers=1)


def test_winnable_is_the_verdict_of_perfect_play(table):
    perfect = golfsim.run(deals=150, rules="strict", players="perfect", workers=1).games()
    assert table["winnable"].tolist() == (perfect["strokes"] == 0).tolist()
    assert table["winnable"].tolist() == (table["grade"] != "unwinnable").tolist()
    assert not table[~table["winnable"]].filter(like="win_chance").values.any()


def test_the_win_chance_is_casuals_win_rate_on_copies_of_the_deal(table):
    row = table.loc[table["win_chance"].idxmax()]
    copies = Block.from_ranks(Deck().block(row["deal"], 1).ranks.repeat(TRIES, axis=0))
    strokes = golfsim.load_player("casual").engine(Variant()).play(copies).strokes
    assert (
        row["win_chance_low"] < (strokes == 0).mean() == row["win_chance"] < row["win_chance_high"]
    )


def test_an_easier_grade_never_has_a_lower_chance(table):
    chances = [table["win_chance"][table["grade"] == grade] for grade in GRADES]
    assert all(easier.min() >= harder.max() for easier, harder in pairwise(chances))


def test_a_grade_depends_on_the_cards_alone(table):
    some = table[table["winnable"]].iloc[[9, 0, 4]]
    measured = ["grade", "win_chance"]
    assert golfsim.grade(some["deal"])[measured].values.tolist() == some[measured].values.tolist()
    lines = ("".join(map(str, golfsim.deal(int(deal)).cards)) for deal in some["deal"])
    Path("own.txt").write_text("\n".join(lines))
    own = golfsim.grade(deals_file="own.txt", seed=9, workers=2)
    assert own[measured].values.tolist() == some[measured].values.tolist()


def test_a_search_gives_the_first_deals_of_the_grades_wanted(table):
    found = golfsim.grade(want="Easy, hard", count=20, workers=2)
    assert found["deal"].tolist() == table.query("grade in ['easy', 'hard']")["deal"][:20].tolist()
    with pytest.warns(InputNotice, match="Found only 1 of the 5 wanted, in 12 deals"):
        assert golfsim.grade(12, want="easy", count=5)["deal"].tolist() == [10]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"count": 3}, "needs a grade"),
        ({"want": "eazy"}, "Did you mean 'easy'"),
        ({"want": "easy", "count": 0}, "at least 1"),
        ({"deals": 10**12}, "memory"),
        ({"rules": "strict,wrap"}, "one end rule"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        golfsim.grade(**arguments)


def test_a_deal_too_hard_to_solve_is_left_out_and_named(table, monkeypatch):
    hard, solve = Deck().block(5, 1).position(0), winnability.is_winnable

    def refuse(*_):
        raise TooHard("so little memory")

    monkeypatch.setattr(type(winnability.winnable), "engine", refuse)
    monkeypatch.setattr(
        winnability, "is_winnable", lambda at, v: (refuse if at == hard else solve)(at, v)
    )
    with pytest.warns(InputNotice, match="memory on deal 5,"):
        found = golfsim.grade(10)
    assert found["grade"].tolist() == table["grade"][:10].drop(4).tolist()


def test_the_csv_feeds_other_commands_with_the_deals_own_numbers(cli):
    text = cli("grade", "--seed", 3, "--want", "easy", "--count", 3, "--format", "csv").stdout
    Path("easy.csv").write_text(text)
    deals = pd.read_csv(io.StringIO(text))["deal"].tolist()
    games = golfsim.run(deals_file="easy.csv", rules="strict", players="random").games()
    whole = golfsim.run(deals=deals[-1], seed=3, rules="strict", players="random").games()
    assert games.values.tolist() == whole[whole["deal"].isin(deals)].values.tolist()
    assert (
        cli("deal", deals[1], "--deals-file", "easy.csv").stdout
        == cli("deal", deals[1], "--seed", 3).stdout
    )
    again = json.loads(cli("grade", "--deals-file", "easy.csv", "--format", "json").stdout)
    assert [(row["deal"], row["grade"]) for row in again] == [(deal, "easy") for deal in deals]
    assert golfsim.moves("random", deals_file="easy.csv")["deal"].unique().tolist() == deals


def test_the_command_prints_a_table_and_fails_on_a_shortfall(cli):
    lines = cli("grade", "10,1-2").stdout.splitlines()
    assert "1 easy and 2 unwinnable" in lines[0] and max(map(len, lines)) <= 80
    short = cli("grade", "--deals", 12, "--want", "easy", "--count", 2, exit_code=2)
    assert "1 easy" in short.stdout and "Found only 1" in short.stderr
    assert "None of those" in cli("grade", "1", "--want", "easy").stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "rules", "deals"),
    [("golf", "strict", 2400), ("golf", "wrap", 400), ("black-hole", None, 400)],
)
def test_each_grade_has_a_fair_share_and_other_players_agree(game, rules, deals):
    options = {"deals": deals, "game": game, "rules": rules, "workers": 1}
    grades = golfsim.grade(**options).query("winnable").set_index("deal")["grade"]
    shares = grades.value_counts(normalize=True)[list(GRADES[:3])]
    assert shares.between(0.22, 0.45).all()
    if game == "golf":
        rates = golfsim.win_rate_by(golfsim.run(players="expert", **options), grades)
        assert np.all(rates["win_rate_low"].values[:2] > rates["win_rate_high"].values[1:])


def test_a_graded_table_brings_its_rules_and_its_very_game(cli):
    Path("g.toml").write_text('name = "=x"\ncolumns = 4\nheight = 3\nstock = 8\n')
    graded = cli("grade", "--game", "g.toml", "--rules", "wrap", "--deals", 6, "--format", "csv")
    Path("graded.csv").write_text(graded.stdout)
    again = golfsim.grade(deals_file="graded.csv")
    assert again.grade.astype(str).tolist() == pd.read_csv("graded.csv").grade.tolist()
    assert set(again.rules) == {"wrap"}
    Path("g.toml").write_text('name = "=x"\ncolumns = 4\nheight = 3\nstock = 9\n')
    with pytest.raises(InputError, match="the game given differs"):
        golfsim.grade(deals_file="graded.csv", game="g.toml")
