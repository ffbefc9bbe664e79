from itertools import combinations, pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import golfsim
from golfsim import ACE, JOKER, KING, InputError, Variant
from golfsim.game.definitions import game_of
from golfsim.game.games import GAMES


def longest(position, variant):
    return max(
        (1 + longest(position.after(p, variant), variant) for p in position.plays(variant)),
        default=0,
    )


def counted_by_hand(position, variant):
    layout, columns, fits = position.game.layout, position.columns, variant.fits

    def layers(place):
        return max((1 + layers(above) for above in layout.covered_by[place]), default=0)

    cards = [
        (card.rank, layers(place) + above)
        for place, column in enumerate(columns)
        for above, card in enumerate(reversed(column))
    ]
    touching = [pair for column in columns for pair in pairwise(column)] + [
        (columns[place][0], columns[above][0])
        for place, covers in enumerate(layout.covered_by)
        for above in covers
    ]
    exposed = [rank for rank, depth in cards if depth == 0]
    takers = [card.rank for card in (position.foundation, *position.stock)]
    ranks = [rank for rank, _ in cards]
    return {
        "kings": ranks.count(KING),
        "queens": ranks.count(12),
        "aces": ranks.count(ACE),
        "jokers": ranks.count(JOKER),
        "king_depth": sum(depth for rank, depth in cards if rank == KING),
        "ace_depth": sum(depth for rank, depth in cards if rank == ACE),
        "fitting_pairs": sum(fits(lower.rank, upper.rank) for lower, upper in touching),
        "exposed_ranks": len(set(exposed)),
        "exposed_pairs": sum(fits(a, b) or fits(b, a) for a, b in combinations(exposed, 2)),
        "opening_plays": len(position.plays(variant)),
        "longest_opening_run": position.stock and longest(position, variant),
        "no_entry": sum(not any(fits(rank, on) for on in takers) for rank in ranks),
        "stock_repeats": sum(a.rank == b.rank for a, b in pairwise(position.stock)),
    }


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("golf", "strict"),
        ("golf", "wrap"),
        ("black-hole", None),
        ("all-in-a-row", None),
        pytest.param("thieves", None, marks=pytest.mark.slow),
        pytest.param("escalator", None, marks=pytest.mark.slow),
    ],
)
def test_features_are_those_counted_card_by_card(game, rules):
    variant = Variant(rules, game=golfsim.load_game(game))
    table = golfsim.deal_features(70, start=5, seed=3, game=game, rules=rules)
    for row in table.drop(columns="unplayable").to_dict("records"):
        expected = counted_by_hand(golfsim.deal(row.pop("deal"), seed=3, game=game), variant)
        assert len(row) >= 9 and row == {name: expected[name] for name in row}


def test_cards_are_unplayable_beneath_all_that_would_take_them(tmp_path):
    blocked = "QQQQK 22334 23445 45566 56677 78889 7899T 2 39TTTJJJJKKKAAAA"
    (tmp_path / "one.txt").write_text(blocked.replace(" ", ""))
    for rules, expected in (("strict", 5), ("no-wrap", 5), ("wrap", 0)):
        table = golfsim.deal_features(deals_file="one.txt", rules=rules)
        assert table["unplayable"].tolist() == [expected]


def test_perfect_play_never_plays_an_unplayable_card():
    table = golfsim.deal_features(10_000, rules="dead-ends").query("unplayable > 0")
    assert len(table) > 20
    for deal, count in table[["deal", "unplayable"]].values[:20].tolist():
        assert golfsim.solve(golfsim.deal(deal), "dead-ends").strokes >= count


@pytest.mark.parametrize(
    "game", [*GAMES.values(), game_of({"name": "short", "columns": [3, 2], "stock": 4})], ids=str
)
@pytest.mark.parametrize("deck", ["golfsim", "pysol"])
def test_ranks_are_those_of_each_deal(game, deck):
    for deals, numbers in ((3, [1, 2, 3]), ([40_000, 7, 8], [40_000, 7, 8])):
        ranks = golfsim.deal_ranks(deals, deck=deck, seed=2, game=game)
        dealt = [golfsim.deal(number, deck=deck, seed=2, game=game) for number in numbers]
        assert ranks.tolist() == [[card.rank for card in each.cards] for each in dealt]


def test_ranks_run_on_across_batches_and_are_safe_to_multiply():
    ranks = golfsim.deal_ranks("20k", start=3)
    assert ranks.shape == (20_000, 52) and (ranks**4).max() == KING**4
    assert np.array_equal(ranks[[0, 8192, -1]], golfsim.deal_ranks(np.array([3, 8195, 20_002])))


@pytest.mark.parametrize("table", ["deal_ranks", "deal_features"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"deals": 10**12}, "in parts"),
        ({"deals": range(1, 10**12)}, "in parts"),
        ({"deals": range(1, 10**12, 2)}, "at most"),
        ({"deals": 0}, "at least 1"),
        ({"deals": [0, 1]}, "at least 1"),
        ({"deals": []}, "No deals"),
        ({"deals": [3], "start": 2}, "one or the other"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_choices_of_deals_are_refused(table, arguments, message):
    with pytest.raises(InputError, match=message):
        getattr(golfsim, table)(**arguments)


@pytest.fixture(scope="module")
def results():
    return golfsim.run(deals=9000, start=11, seed=5, rules="no-wrap, wrap", workers=1)


def test_the_win_rate_by_a_feature_is_that_of_the_joined_tables(results):
    table = golfsim.win_rate_by(results, "fitting_pairs")
    for rules, rows in table.groupby("rules"):
        features = golfsim.deal_features(9000, start=11, seed=5, rules=rules)
        games = results.games(rules=rules).merge(features, on="deal")
        expected = (games["strokes"] == 0).groupby(games["fitting_pairs"]).agg(["size", "sum"])
        assert (
            rows[["fitting_pairs", "deals", "wins"]].values.tolist()
            == expected.reset_index().values.tolist()
        )
    assert (table["win_rate_low"] <= table["win_rate"]).all()
    assert (table["win_rate"] < table["win_rate_high"]).all()


def test_a_users_own_feature_is_matched_by_deal_number(results):
    games = results.games(rules="wrap").set_index("deal").iloc[::-2]
    ending = pd.cut(games["strokes"], [-1, 0, 35], labels=["won", "lost"]).rename("ending")
    table = golfsim.win_rate_by(results, ending, rules="wrap")
    assert table[["ending", "win_rate"]].values.tolist() == [["won", 1], ["lost", 0]]
    assert table["deals"].sum() == 4500
    for bad, message in (
        (ending.reset_index(drop=True), "indexed by deal"),
        (pd.concat([ending, ending]), "twice"),
        (games.index.to_series(), "qcut"),
        ("king", "Did you mean 'kings'"),
    ):
        with pytest.raises(InputError, match=message):
            golfsim.win_rate_by(results, bad)


def test_a_run_without_rows_is_refused():
    with pytest.raises(InputError, match="--no-rows"):
        golfsim.win_rate_by(golfsim.run(deals=100, rules="wrap", rows=False), "kings")


def test_the_plot_draws_the_table(results):
    table = golfsim.win_rate_by(results, "kings", rules="wrap")
    ax = golfsim.plot_win_rate_by(results, "kings", rules="wrap")
    assert ax.lines[0].get_ydata().tolist() == table["win_rate"].tolist()
    assert ax.get_xlabel() == "Kings in the tableau"
    plt.close(ax.figure)


@pytest.mark.slow
def test_four_kings_in_the_columns_halve_the_winnable_deals():
    solved = golfsim.run(deals=10_000, rules="strict", players="winnable", workers=1)
    table = golfsim.win_rate_by(solved, "kings").set_index("kings")
    assert table["win_rate_low"][4] < 0.15 < table["win_rate_high"][4] < 0.2
    assert 0.27 < table["win_rate_low"][2] < 0.32 < table["win_rate_high"][2]
