from functools import cache

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.colors import rgb_to_hsv, to_rgb
from matplotlib.figure import Figure

from golfsim.common import style as fonts
from golfsim.common.errors import InputError
from golfsim.results.analysis.comparison import compare
from golfsim.results.plots.bars import plot_differences, plot_mean_scores, plot_win_rates
from golfsim.results.plots.curves import plot_convergence, running_win_rate
from golfsim.results.plots.panels import figure, save_plot
from golfsim.results.plots.scores import plot_cumulative, plot_distribution, plot_round_totals
from golfsim.results.plots.series import rule_look
from tests.results.analysis.samples import member, results_of, scores_around

KINDS = (
    "distribution",
    "cumulative",
    "win-rates",
    "mean-scores",
    "differences",
    "convergence",
    "rounds",
)
MEANS = {"perfect": 3, "good": 9, "poor": 12}
GRID = {
    (player, rules): scores_around(mean - bonus, 3000, mean)
    for player, mean in MEANS.items()
    for rules, bonus in (("strict", 0), ("wrap", 6))
}


@pytest.fixture
def ax():
    return Figure().add_subplot()


def words(ax):
    legend = ax.get_legend().get_texts() if ax.get_legend() else []
    texts = [*ax.texts, *legend, *ax.get_yticklabels()]
    return " | ".join([ax.get_title("left"), *(text.get_text() for text in texts)]).replace(
        "\n", " "
    )


def points(ax):
    return {tuple(point) for line in ax.lines for point in line.get_xydata().tolist()}


def bars(ax):
    return [(bar.get_width(), round(bar.get_center()[1])) for each in ax.containers for bar in each]


def test_the_distribution_shows_every_player_under_each_rule(ax):
    assert plot_distribution(results_of(GRID), ax=ax) is ax
    for scores in GRID.values():
        assert {(each, (scores.clip(0) == each).mean()) for each in range(36)} <= points(ax)
    for label in ("good, strict rules", "draw any, 3,000 deals", "hole-in-one", "double bogey"):
        assert label in words(ax)


def test_players_that_are_not_drawn_are_named(ax, caplog):
    crowd = {(name, rules): GRID["poor", rules] for name in "ab" for rules in ("strict", "wrap")}
    plot_distribution(results_of(GRID | crowd | {"winnable": [0]}), ax=ax)
    assert "not drawn: perfect, poor, a, b and winnable" in words(ax)
    assert "Drawing only good" in caplog.text


def hue(colour):
    return rgb_to_hsv(to_rgb(colour))[0]


def test_among_several_rules_a_hue_means_a_rule_whatever_the_player(ax):
    plot_cumulative(results_of(GRID), ax=ax)
    colours = [line.get_color() for line in ax.lines[3:6]]
    assert [*map(hue, colours)] == pytest.approx([hue(rule_look("wrap")["color"])] * 3, abs=0.01)
    assert len(set(colours)) == 3


def test_under_one_rule_players_differ_in_hue_and_marker(ax):
    plot_round_totals(results_of(dict.fromkeys("abcd", GRID["good", "wrap"])), ax=ax)
    assert min(np.diff(sorted(hue(line.get_color()) for line in ax.lines[:4]))) > 0.1
    assert len({line.get_marker() for line in ax.lines[:4]}) == 4
    assert "9 holes" in ax.get_xlabel()


@pytest.mark.parametrize("kind", ["distribution", "win-rates", "differences", "rounds"])
def test_panels_share_their_scales(kind):
    axes = figure(results_of(GRID), kind).axes
    assert len(axes) > 1
    assert len({(ax.get_xlim(), ax.get_ylim(), ax.get_yscale()) for ax in axes}) == 1


def test_panels_that_do_not_share_a_scale_say_so():
    assert "own scale" in figure(results_of(GRID).select("good"), "convergence").get_supxlabel()


def test_cumulative_scores_mark_a_clairvoyant_player(ax):
    plot_cumulative(results_of(GRID), rules="wrap", scoring="traditional", ax=ax)
    assert (-2, (GRID["poor", "wrap"] <= -2).mean()) in points(ax)
    assert "perfect (clairvoyant)" in words(ax)


def test_win_rates_rise_to_the_ceiling_past_the_claimed_bands(ax):
    plot_win_rates(results_of(GRID), claimed={"relaxed": (0.15, 0.2)}, ax=ax)
    names = [label.get_text().split("\n")[0] for label in ax.get_yticklabels()]
    assert names == ["poor", "good", "perfect"]
    assert ((GRID["good", "wrap"] <= 0).mean(), 1) in bars(ax)
    assert "claimed: 15–20%" in words(ax) and "sees hidden cards" in words(ax)


def test_rates_of_none_and_all_keep_their_intervals(ax):
    plot_win_rates(results_of({"never": [9] * 100, "always": [0] * 100}), ax=ax)
    assert {(round(x, 3), y) for x, y in points(ax)} == {(0, 0), (0.036, 0), (0.964, 1), (1, 1)}


@pytest.mark.parametrize(
    ("measure", "size", "finding"),
    [
        ("strokes", lambda row: row.strokes_difference, "fewer cards than poor"),
        ("wins", lambda row: 100 * row.win_difference, "points more often than poor"),
        ("relative", lambda row: 100 * (row.win_ratio - 1), "% more often than poor"),
    ],
)
def test_differences_are_those_of_the_comparison(ax, measure, size, finding):
    comparison = compare(results_of(GRID), "poor")
    plot_differences(comparison, "strict", measure=measure, ax=ax)
    assert bars(ax) == [(size(comparison.table.iloc[0]), 0)]
    assert finding in words(ax) and "not drawn: perfect" in words(ax)


BOLD = {"base": [0] * 100 + [9] * 900, "bold": [-9] * 300 + [20] * 700, "safe": [5] * 1000}


def rows(ax):
    return [label.get_text().split("\n")[0] for label in ax.get_yticklabels()]


def test_differences_for_a_paper_name_their_setting_and_label_each_bar_on_its_side():
    whole = figure(results_of(BOLD), "differences", objective="strokes")
    fonts.drop_headline(whole)
    [ax] = whole.axes
    assert rows(ax) == ["safe", "bold"] and "win" not in words(ax) + ax.get_xlabel()
    assert "strict rules, draw any; each player against base, which averages 8.1" in words(ax)
    sides = {each.get_text(): (each.xy[0] < 0, each.get_ha()) for each in ax.texts[:2]}
    assert sides == {"−3.1": (True, "right"), "+5.9": (False, "left")}


@pytest.mark.parametrize(("scoring", "bold"), [("strokes", 14), ("traditional", 11.3)])
def test_mean_scores_fall_to_the_top_and_name_who_has_none(ax, scoring, bold):
    plot_mean_scores(results_of(BOLD | {"winnable": [0]}), scoring=scoring, ax=ax)
    assert rows(ax) == ["bold", "base", "safe"] and "not drawn: winnable" in words(ax)
    assert sorted(bars(ax)) == [(5, 2), (8.1, 1), (bold, 0)]


def test_an_objective_orders_the_win_rates_and_says_so(ax):
    plot_win_rates(results_of(BOLD), objective="strokes", ax=ax)
    assert rows(ax) == ["bold", "base", "safe"] and "in order of mean strokes" in words(ax)
    assert rows(figure(results_of(BOLD), "win-rates").axes[0]) == ["safe", "base", "bold"]


def test_a_sweep_finds_the_best_by_its_objective():
    results = results_of({member(depth=n): each for n, each in enumerate(BOLD.values())})
    by_wins, by_strokes = (figure(results, "sweep", objective=x).axes[0] for x in (None, "strokes"))
    assert "won most often with depth=1" in words(by_wins)
    assert "scored lowest with depth=2: 5.00 strokes" in words(by_strokes)
    assert {(0, 8.1), (1, 14), (2, 5)} <= points(by_strokes)


def test_a_title_claims_no_difference_that_is_not_resolved(ax):
    plot_differences(results_of({"a": [0, 5, 5, 5], "b": [0, 0, 5, 5]}), ax=ax)
    assert "No clear difference from a" in words(ax)


def test_round_totals_state_the_chance_under_the_target(ax):
    plot_round_totals(results_of({"a": [0, 10] * 5000}), holes=2, target=10, ax=ax)
    assert {(0, 0.25), (10, 0.5), (20, 0.25)} <= points(ax)
    assert "25.0% ±1.0 under 10" in words(ax)


def test_the_running_win_rate_counts_across_chunks():
    results = results_of({"a": GRID["good", "wrap"]}, chunk=77)
    running = running_win_rate(results, results.find())
    assert running["deals"].iloc[-1] == 3000
    assert np.array_equal(running["wins"], np.cumsum(GRID["good", "wrap"] <= 0)[running.deals - 1])


def test_convergence_says_that_it_needs_rows(ax):
    with pytest.raises(InputError, match=r"needs per-game rows.*--no-rows"):
        plot_convergence(results_of(GRID, rows=False), "good", ax=ax)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_awkward_names_and_single_games_can_be_drawn(tmp_path, kind):
    results = results_of({r"_$\broken{$": [0], "$1 or $2\n": [35]})
    picture = save_plot(results, tmp_path / "plot.svg", kind).read_text()
    assert "broken{" in picture and r"$2\n" in picture


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xm"), ("pdf", b"%PDF")]
)
def test_the_same_results_give_the_same_file(tmp_path, suffix, start):
    results = results_of({"a": GRID["good", "wrap"]})
    first, second = (save_plot(results, tmp_path / f"{n}.{suffix}").read_bytes() for n in "ab")
    assert first == second and first.startswith(start)


def test_a_plot_that_leaves_panels_out_says_so(caplog):
    drawn = figure(results_of({f"player {n}": [1] for n in range(25)}), "distribution")
    assert len(drawn.axes) == 24 and "first 24 of 25" in caplog.text


def test_too_many_rows_are_refused():
    with pytest.raises(InputError, match="limit is 100"):
        figure(results_of({f"player {n}": [1] for n in range(101)}), "win-rates")


@pytest.mark.parametrize("kind", ["distribution", "differences"])
def test_a_saved_plot_can_be_narrowed(kind, tmp_path):
    file = save_plot(results_of(GRID), tmp_path / "a.svg", kind, player="poor", rules="wrap")
    assert "poor" in file.read_text("utf-8")
    assert "strict" not in file.read_text("utf-8")


def test_differences_can_be_plotted_straight_from_results(ax):
    plot_differences(results_of(GRID), "wrap", objective="strokes", ax=ax)
    assert "more cards than good" in words(ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["poor"]


def only_font(folder, monkeypatch, characters):
    """Make it seem that the one installed font has just these characters."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0)), pen.lineTo((0, 700)), pen.lineTo((700, 0)), pen.closePath()
    font, glyph = FontBuilder(1000), pen.glyph()
    font.setupGlyphOrder([".notdef", "mark"])
    font.setupCharacterMap(dict.fromkeys(map(ord, characters), "mark"))
    font.setupGlyf({".notdef": glyph, "mark": glyph})
    font.setupHorizontalMetrics({".notdef": (800, 0), "mark": (800, 0)})
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": f"Test {folder.name}", "styleName": "Regular"})
    font.setupOS2(), font.setupPost(), font.save(folder / "test.ttf")
    monkeypatch.setattr(fonts, "_installed", lambda: [str(folder / "test.ttf")])
    monkeypatch.setattr(fonts, "_font_with", cache(fonts._font_with.__wrapped__))


@pytest.mark.filterwarnings("error")  # matplotlib warns of each box that it draws.
@pytest.mark.parametrize("kind", ["distribution", "win-rates", "differences"])
@pytest.mark.parametrize(("installed", "notices"), [("高い低", 0), ("x", 1)])
def test_japanese_names_get_a_font_or_one_notice(
    tmp_path, monkeypatch, caplog, kind, installed, notices
):
    only_font(tmp_path, monkeypatch, installed)
    results = results_of(
        {(name, end): [0, 9] for name in ("高い", "低い") for end in ("strict", "wrap")}
    )
    picture = save_plot(results, tmp_path / "plot.svg", kind).read_text("utf-8")
    assert ("[U+4F4E]" if notices else "低い") in picture
    assert [record.getMessage()[:17] for record in caplog.records] == [
        "No installed font"
    ] * notices


def test_level_bars_are_not_called_a_range(ax):
    plot_win_rates(results_of({"a": [3, 4], "b": [5, 6]}), ax=ax)
    assert "These players win 0% of games |" in words(ax)


def test_titles_give_means_and_chances_each_with_its_line():
    results = results_of({"a": [2] * 5004 + [3] * 4996, "b": [2] * 4000 + [3] * 6000})
    [scores] = figure(results, "distribution").axes
    [rounds] = figure(results, "rounds", holes=1, target=3).axes
    assert "averages 2.50 strokes with a, and 2.60 strokes with b" in words(scores)
    assert "under 3 in 1 hole is 40.0% with b, and 50.0% with a" in words(rounds)


def test_a_sharp_difference_keeps_three_figures(ax):
    plot_differences(results_of({"a": [0, 0, 9] * 30_000, "b": [0, 9, 9] * 30_000}), ax=ax)
    assert "−33.3" in words(ax)


def test_a_sweep_says_if_its_best_may_be_luck():
    results = results_of({member(depth=1): [0, 0, 9], member(depth=2): [0, 9, 9]})
    assert "(no clear leader)" in words(figure(results, "sweep").axes[0])
