import json
from collections import Counter
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np
import pytest

import golfsim
from golfsim import DRAW, InputError, Variant
from golfsim.common.text import SCREEN_WIDTH
from golfsim.game.deals.decks import Deck
from golfsim.game.layout import tableau_of

DEALS, WRAP = 40, Variant("wrap")
PLAYER, BASELINE = "random", "careless(miss=0.2)+tallest"


def line(position, moves, variant=WRAP):
    return list(accumulate(moves, lambda at, move: at.after(move, variant), initial=position))


def game_of(player, deal):
    """The moves of a game, and its positions."""
    deck = Deck()
    moves = golfsim.load_player(player).moves(deck.position(deal), WRAP, deck.player_key(deal))
    return moves, line(deck.position(deal), moves)


@pytest.fixture(scope="module")
def found():
    return golfsim.explain(PLAYER, BASELINE, rules="wrap", deals=DEALS, hindsight=6, workers=1)


def test_the_summary_and_gap_are_those_of_a_run(found):
    results = golfsim.run(deals=DEALS, rules="wrap", players=[PLAYER, BASELINE], workers=1)
    columns = ["player", "deals", "wins", "win_rate", "win_rate_high", "mean_strokes"]
    assert found.summary[columns].values.tolist() == results.summary()[columns].values.tolist()
    assert found.gap.value == pytest.approx(found.summary["win_rate"].diff()[1])


def test_habits_are_those_of_games_played_one_by_one(found):
    totals, games, depths = Counter(), Counter(), tableau_of(WRAP.game.layout).depths
    for deal in range(1, DEALS + 1):
        moves, positions = game_of(PLAYER, deal)
        end = positions[-1]
        kind = "lost" if end.cards_left else "won"
        games[kind] += 1
        runs = [len(list(run)) for drew, run in groupby(moves, DRAW.__eq__) if not drew]
        totals[kind, "longest_run", 0] += max(runs)
        totals.update((kind, "runs_of_length", min(run, 10)) for run in runs)
        for draws in range(17):
            left = min(at.cards_left for at in positions if len(at.stock) >= 16 - draws)
            totals[kind, "cards_left_after_draws", draws] += left
        for column in end.columns:
            totals.update((kind, "stranded_of_rank", card.rank) for card in column)
            totals.update((kind, "stranded_at_depth", depth) for depth in depths[: len(column)])
    rows = found.habits[found.habits["player"] == PLAYER].to_dict("records")
    assert len(games) == 2 and len(rows) == 2 * 28 + 18
    for row in rows:
        assert row["deals"] == games[row["games"]]
        assert row["mean"] * row["deals"] == pytest.approx(
            totals[row["games"], row["measure"], row["at"]]
        )


def kind_by_hand(position, own, theirs):
    if theirs[0] == DRAW:
        return f"holds back a {'last' if position.height(own[0]) == 1 else 'covering'} card"
    if own[0] == DRAW:
        return "plays rather than draw"
    own_run, run = ([*moves, DRAW].index(DRAW) for moves in (own, theirs))
    if run != own_run:
        return "finds a longer run" if run > own_run else "settles for a shorter run"
    mine, other = position.columns[own[0]], position.columns[theirs[0]]
    if mine[-1].rank != other[-1].rank:
        return "plays another rank"
    words = ["twin just as tall", "taller twin", "shorter twin"]
    return f"picks a {words[np.sign(len(other) - len(mine))]}"


@pytest.mark.parametrize(("player", "baseline"), [(PLAYER, BASELINE), (BASELINE, PLAYER)])
def test_worths_are_those_of_handing_over_at_every_move(player, baseline):
    deals, totals, firsts = 12, Counter(), Counter()
    for deal in range(1, deals + 1):
        theirs, positions = game_of(baseline, deal)
        key = Deck().player_key(deal)
        own = [golfsim.load_player(player).moves(at, WRAP, key) for at in positions]
        left = [
            at.cards_left - sum(move != DRAW for move in rest)
            for at, rest in zip(positions, own, strict=True)
        ]
        differing = [at for at, move in enumerate(theirs) if own[at][0] != move]
        firsts[differing[0] + 1] += 1
        for at in differing:
            kind = kind_by_hand(positions[at], own[at], theirs[at:])
            totals[kind, "first"] += at == differing[0]
            totals[kind, "times"] += 1
            totals[kind, "worth"] += (left[at + 1] == 0) - (left[at] == 0)
            totals[kind, "strokes_saved"] += left[at] - left[at + 1]
    found = golfsim.explain(player, baseline, rules="wrap", deals=deals, hindsight=0)
    choices = found.choices.set_index("kind")[["first", "times", "worth", "strokes_saved"]]
    assert (choices.stack() * deals).to_dict() == pytest.approx(dict(totals))
    assert dict(found.first_differences.values.tolist()) == firsts


def test_by_strokes_the_worths_are_the_strokes_saved(cli, found):
    asked = {"rules": "wrap", "deals": DEALS, "hindsight": 0, "objective": "strokes"}
    scored = golfsim.explain(PLAYER, BASELINE, **asked)
    worths = scored.choices.set_index("kind")["worth"]
    assert worths.to_dict() == found.choices.set_index("kind")["strokes_saved"].to_dict()
    assert worths.is_monotonic_decreasing and worths.sum() == pytest.approx(scored.gap.value)
    assert scored.gap.value == pytest.approx(-found.summary["mean_strokes"].diff()[1])
    flags = (f"--{name}={value}" for name, value in asked.items())
    screen = cli("explain", PLAYER, "--baseline", BASELINE, *flags).stdout
    assert screen.startswith("random averages") and "points" not in screen


def test_by_the_traditional_score_the_means_and_gap_are_those_of_a_run(cli):
    asked = {"rules": "wrap", "deals": DEALS, "objective": "strokes", "scoring": "traditional"}
    scored = golfsim.explain(PLAYER, BASELINE, hindsight=0, **asked)
    run = golfsim.run(players=[PLAYER, BASELINE], **asked).summary().set_index("player")
    columns = ["wins", "mean_strokes", "mean_traditional", "mean_traditional_low"]
    assert scored.summary[columns].values == pytest.approx(
        run.loc[[PLAYER, BASELINE], columns].values
    )
    assert scored.gap.value == pytest.approx(-scored.summary["mean_traditional"].diff()[1])
    assert scored.choices["worth"].sum() == pytest.approx(scored.gap.value)
    assert "traditional strokes" in " ".join(str(scored).split())
    refused = cli("explain", PLAYER, "--scoring", "traditional", exit_code=2)
    assert "--objective strokes" in refused.stderr


def test_worths_add_up_to_the_gap_on_any_number_of_workers():
    one, two = (
        golfsim.explain(PLAYER, BASELINE, rules="wrap", deals=9000, hindsight=0, workers=workers)
        for workers in (1, 2)
    )
    assert one.choices.equals(two.choices) and one.examples.equals(two.examples)
    assert one.choices["worth"].sum() == pytest.approx(one.gap.value)
    assert one.choices["strokes_saved"].sum() == pytest.approx(
        -one.summary["mean_strokes"].diff()[1]
    )
    for _, deal, number, gain in one.examples.values[::8].tolist():
        (own, ends), (theirs, positions) = game_of(PLAYER, deal), game_of(BASELINE, deal)
        assert own[: number - 1] == theirs[: number - 1] and own[number - 1] != theirs[number - 1]
        rest = golfsim.load_player(PLAYER).moves(positions[number], WRAP, Deck().player_key(deal))
        assert line(positions[number], rest)[-1].outcome.won - ends[-1].outcome.won == gain


def test_the_fatal_move_is_the_first_that_perfect_play_cannot_mend(found):
    rows = found.thrown_away[found.thrown_away["player"] == PLAYER]
    assert len(rows) == 6 and rows["number"].notna().sum() >= 3
    for _, deal, number, draws in rows.dropna().values.tolist():
        _, positions = game_of(PLAYER, deal)
        before, after = positions[number - 1 : number + 1]
        assert golfsim.solve(before, "wrap").strokes == 0 < golfsim.solve(after, "wrap").strokes
        assert draws == 16 - len(before.stock)
    kept = found.still_winnable[found.still_winnable["player"] == PLAYER]["share"]
    assert kept.is_monotonic_decreasing and kept.iloc[-1] == rows["number"].isna().mean()


def test_the_command_gives_one_screen_json_and_a_figure(cli, found, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(SCREEN_WIDTH))  # As `repr` has it.
    arguments = ["explain", PLAYER, "--baseline", BASELINE, "--rules", "wrap", "--deals", DEALS]
    screen = cli(*arguments, "--hindsight", 6, "--out", "why.svg").stdout
    assert screen.strip() == repr(found) and "hindsight" in screen
    assert max(map(len, screen.splitlines())) <= 80 and len(screen.splitlines()) <= 40
    assert Path("why.svg").read_text().count('id="axes_') == 6
    record = json.loads(cli(*arguments, "--hindsight", 0, "--format", "json").stdout)
    assert record["gap"] == found.gap.value and len(record["choices"]) == len(found.choices)
    assert "end its name" in cli(*arguments, "--out", "why.txt", exit_code=2).stderr.lower()


def test_a_label_stays_text_and_one_deal_is_enough():
    player = golfsim.load_player(PLAYER).named("<b>$x_$")
    alone = golfsim.explain(player, deals=1)
    assert "&lt;b&gt;" in alone._repr_html_() and alone.gap is None and alone.choices.empty
    assert alone.save_plot("one.png").exists()
    assert "very same moves" in repr(golfsim.explain(player, PLAYER, deals=1))


@pytest.mark.parametrize(
    ("players", "options", "message"),
    [
        (["winnable"], {}, "no scores"),
        ([PLAYER, "fair-optimum"], {}, "no scores"),
        ([PLAYER, PLAYER], {}, "both named"),
        (["careless"], {"draw": "stuck"}, "stuck"),
        (["expert"], {"game": "6x6"}, "has not learned"),
        ([PLAYER], {"hindsight": -1}, "whole number"),
    ],
)
def test_bad_input_is_refused(players, options, message):
    with pytest.raises(InputError, match=message):
        golfsim.explain(*players, **options)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["tripeaks", "all-in-a-row"])
def test_other_games_are_explained(game):
    found = golfsim.explain("random", "perfect", game=game, deals=30, hindsight=5, workers=1)
    assert found.choices["worth"].sum() == pytest.approx(found.gap.value) and found.gap.low > 0
    assert found.thrown_away.groupby("player")["number"].count()["perfect"] == 0
    assert max(map(len, repr(found).splitlines())) <= 80
    assert found.save_plot("why.png").exists()


@pytest.mark.slow
def test_the_intervals_of_worths_cover_zero_where_the_players_are_equals():
    # Two streams of `random` are one strategy. This kind, like the gap, is its own mirror image.
    covered = []
    for seed in range(25):
        options = {"rules": "wrap", "deals": 1000, "seed": seed, "hindsight": 0}
        found = golfsim.explain("random", "random(stream=1)", **options)
        [row] = found.choices.query("kind == 'picks a twin just as tall'").to_dict("records")
        covered += [row["worth_low"] < 0 < row["worth_high"], found.gap.covers(0)]
    assert np.mean(covered) >= 0.9
