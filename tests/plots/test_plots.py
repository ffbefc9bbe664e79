import numpy as np
import pytest
from matplotlib.figure import Figure

from golfsim.analysis.comparison import compare
from golfsim.analysis.convergence import running_win_rate
from golfsim.errors import InputError
from golfsim.plots.convergence import plot_convergence
from golfsim.plots.differences import plot_differences
from golfsim.plots.figures import figure, save_plot
from golfsim.plots.scores import plot_cumulative, plot_distribution, plot_round_totals
from golfsim.plots.win_rates import plot_win_rates
from tests.analysis.samples import results_of, scores_around

KINDS = ("distribution", "cumulative", "win-rates", "differences", "convergence", "rounds")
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
    return " | ".join([ax.get_title("left"), *(text.get_text() for text in texts)])


def points(ax):
    return {tuple(point) for line in ax.lines for point in line.get_xydata().tolist()}


def test_the_distribution_shows_the_best_fair_player_under_each_rule(ax):
    assert plot_distribution(results_of(GRID), ax=ax) is ax
    for rules in ("strict", "wrap"):
        strokes = GRID["good", rules].clip(0)
        assert {(each, (strokes == each).mean()) for each in range(36)} <= points(ax)
    for label in (
        "Scores: good",
        "draw any, 3,000 deals",
        "strict rules",
        "birdie",
        "double bogey",
    ):
        assert label in words(ax)


def test_cumulative_scores_mark_a_clairvoyant_player(ax):
    plot_cumulative(results_of(GRID), rules="wrap", scoring="traditional", ax=ax)
    assert (-2, (GRID["poor", "wrap"] <= -2).mean()) in points(ax)
    assert "perfect (clairvoyant)" in words(ax)


def test_win_rates_rise_to_the_ceiling_past_the_claimed_bands(ax):
    plot_win_rates(results_of(GRID), claimed={"relaxed": (0.15, 0.2)}, ax=ax)
    names = [label.get_text().split("\n")[0] for label in ax.get_yticklabels()]
    assert names == ["poor", "good", "perfect"]
    assert ((GRID["good", "wrap"] <= 0).mean(), 1) in points(ax)
    assert "claimed\nwith wrap\n15–20%" in words(ax) and "clairvoyant" in words(ax)


def test_rates_of_none_and_all_are_shown_as_bounds(ax):
    plot_win_rates(results_of({"never": [9] * 100, "always": [0] * 100}), ax=ax)
    assert "<3.7%" in words(ax) and ">96.3%" in words(ax)


def test_differences_are_those_of_the_comparison(ax):
    comparison = compare(results_of(GRID), "poor")
    plot_differences(comparison, "strict", measure="strokes", ax=ax)
    assert (comparison.table["strokes_difference"][0], 0) in points(ax)
    assert "perfect (clairvoyant)" in words(ax)


def test_round_totals_state_the_chance_under_the_target(ax):
    plot_round_totals(results_of({"a": [0, 10] * 5000}), holes=2, target=10, ax=ax)
    assert {(0, 0.25), (10, 0.5), (20, 0.25)} <= points(ax)
    assert "25.0% (24.0 to 26.0)" in words(ax)


def test_the_running_win_rate_counts_across_chunks():
    results = results_of({"a": GRID["good", "wrap"]}, chunk=77)
    running = running_win_rate(results, results.find())
    assert running["deals"].iloc[-1] == 3000
    assert np.array_equal(running["wins"], np.cumsum(GRID["good", "wrap"] <= 0)[running.deals - 1])


def test_convergence_says_that_it_needs_rows(ax):
    with pytest.raises(InputError, match=r"needs per-game rows.*--no-games"):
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
    plot_differences(results_of(GRID), "wrap", ax=ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["poor"]


def test_an_interval_that_all_but_reaches_zero_does_not_stretch_the_axis(ax, monkeypatch):
    results = results_of({"good": scores_around(3, 3000)})
    summary = results.summary().assign(win_rate_low=1e-100)
    monkeypatch.setattr(type(results), "summary", lambda self: summary)
    left, right = plot_win_rates(results, ax=ax).get_xlim()
    assert 0.01 < left < summary.win_rate[0] < right < 0.9
