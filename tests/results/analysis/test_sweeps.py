import json
from itertools import product

import numpy as np
import pytest
from matplotlib.figure import Figure

from golfsim.cli.tables import print_summary
from golfsim.common.errors import InputError
from golfsim.game.rules import Variant
from golfsim.results.analysis.comparison import compare
from golfsim.results.analysis.rounds import Rounds
from golfsim.results.plots.curves import plot_sweep
from golfsim.results.plots.panels import figure
from golfsim.results.store.series import Series
from tests.results.analysis.samples import member, results_of


def winning(count):
    return [0] * count + [9] * (100 - count)


DEFAULTS = [("bonus", 2), ("scale", 1.0)]
GRID = {
    member(defaults=DEFAULTS, bonus=bonus, scale=scale, depth=7): winning(
        int(10 * bonus + 4 * scale)
    )
    for bonus, scale in product((1, 2, 3), (0.5, 1.0))
}


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_each_parameter_that_varies_has_a_column_with_its_defaults_filled_in():
    results = results_of(GRID | {("first", "wrap"): winning(1)})
    plain = list(results_of({"first": [1]}).summary().columns)
    summary = results.summary()
    assert list(summary.columns) == [*plain, "bonus", "scale"]
    assert summary["bonus"][:6].tolist() == [1, 1, 2, 2, 3, 3] and summary["bonus"].isna()[6]
    assert summary["player"][3] == "dig(depth=7)"
    assert compare(results, "first").table[["bonus", "scale"]].iloc[0].tolist() == [3, 1.0]


def test_tuples_and_names_that_clash_keep_every_format_whole(capsys):
    sweep = {member(draw=n, param_draw=2 * n, deals=(n, 0.5)): winning(n) for n in (1, 2)}
    printed = {}
    for output_format in ("json", "csv", "table"):
        print_summary(results_of(sweep | {"first": [1]}), output_format)
        printed[output_format] = capsys.readouterr().out
    first, row, _ = json.loads(printed["json"])
    assert (row["draw"], row["deals"], first["param_deals"]) == ("any", 100, None)
    assert (row["param_param_draw"], row["param_draw"], row["param_deals"]) == (1, 2, [1, 0.5])
    assert printed["csv"].endswith(',2,4,"(2, 0.5)"\n')
    assert "draw any" in printed["table"] and "(2, 0.5)" in printed["table"]


def test_people_see_only_what_differs():
    display = results_of({each: np.tile(GRID[each], 100) for each in GRID}).display()
    assert display.title.startswith("dig(bonus=3, scale=1.0) won most often")
    assert [display.rows[3][name] for name in ("player", "bonus", "scale")] == ["dig", "2", "1.0"]
    assert "Every dig has depth=7." in display.notes


def test_many_parameters_still_make_one_table():
    names = [f"weight_{n}" for n in range(12)]
    text = repr(results_of({member(**dict.fromkeys(names, n / 7)): winning(n) for n in (1, 2)}))
    assert max(map(len, text.splitlines())) <= 80 and text.count("95% interval") == 1


def test_a_member_is_chosen_as_it_is_shown_and_a_sweep_by_its_name():
    results = results_of(GRID | {"first": [1]})
    assert results.find("dig(bonus=2,scale=1.0)").player == "dig(depth=7)"
    assert len(results.select("dig").players) == 6


def test_a_sweep_is_never_taken_for_one_baseline_or_opponent():
    results = results_of(GRID | {("first", "wrap"): winning(1)})
    with pytest.raises(InputError, match=r"baseline could be any of dig\(bonus=1"):
        compare(results, "dig")
    with pytest.raises(InputError, match="opponent could be any of"):
        Rounds(results, 9, "strokes").matches(results, "dig", same_deals=True)


def test_a_combination_keeps_each_parameter_on_its_own_term():
    names = {f"careless(miss={n})+tallest": f"careless@1(miss={n})+tallest@1" for n in (0.1, 0.2)}
    sweep = {Series(Variant(), *each): winning(50 * n) for n, each in enumerate(names.items())}
    assert results_of(sweep).display().title.startswith("careless(miss=0.2)+tallest won")


def test_an_infinite_default_does_not_hide_a_sweep():
    defaults = [("cap", -np.inf)]
    sweep = {member(defaults=defaults, bonus=n, cap=-np.inf): winning(n) for n in (1, 2)}
    assert results_of(sweep).summary()["bonus"].tolist() == [1, 2]


def test_rounds_say_what_the_labels_of_a_sweep_leave_out(cli, monkeypatch):
    monkeypatch.setattr("golfsim.results.analysis.results.load", lambda *_: results_of(GRID))
    assert "Every dig has depth=7." in cli("rounds", "any").stdout


def test_one_parameter_is_a_line_with_intervals(ax):
    results = results_of({member(bonus=bonus): winning(bonus) for bonus in (30, 5, 10)})
    plot_sweep(results, ax=ax)
    assert ax.lines[0].get_xydata().tolist() == [[5, 0.05], [10, 0.1], [30, 0.3]]
    assert tuple(ax.collections[0].get_segments()[0][:, 1]) == results.win_rate("dig(bonus=5)")[1:]
    assert "bonus=30" in ax.get_title("left")


def test_two_parameters_are_a_heat_map_or_a_line_for_each_value(ax):
    results = results_of(dict(list(GRID.items())[1:]))
    cells = plot_sweep(results, "dig", ax=ax).images[0].get_array().filled(np.nan)
    np.testing.assert_allclose(cells, [[np.nan, 0.22, 0.32], [0.14, 0.24, 0.34]])
    lines = plot_sweep(results, parameter="bonus", ax=Figure().add_subplot()).lines
    assert [line.get_ydata().tolist() for line in lines] == [[0.22, 0.32], [0.14, 0.24, 0.34]]


def test_tuples_are_drawn_in_order(ax):
    plot_sweep(results_of({member(w=w): winning(5) for w in [(2, 1), (1, 9)]}), ax=ax)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["(1, 9)", "(2, 1)"]


def test_each_rule_has_a_panel():
    sweep = {member(rules, bonus=n): winning(n) for rules in ("strict", "wrap") for n in (1, 2)}
    assert len(figure(results_of(sweep), "sweep").axes) == 2


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ({"first": [1], "tallest": [2]}, {}, "no sweep"),
        (GRID, {"parameter": "bonas"}, "Did you mean 'bonus'"),
        ({member(a=n, b=n, c=n): [1] for n in (1, 2)}, {}, "one or two of a, b and c"),
    ],
)
def test_what_cannot_be_drawn_is_refused(ax, scores, options, message):
    with pytest.raises(InputError, match=message):
        plot_sweep(results_of(scores), **options, ax=ax)
