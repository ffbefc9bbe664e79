import json
import re
import shutil
import subprocess
import sys
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest

import golfsim
from golfsim.cli.tables import print_summary
from golfsim.players.loading import load_player
from golfsim.results.analysis.comparison import compare
from golfsim.results.analysis.results import load
from golfsim.results.analysis.rounds import Rounds
from golfsim.runner.api import run
from tests.results.analysis.samples import results_of, scores_around

PLUG_IN = "import golfsim\n\n@golfsim.heuristic\ndef mine(play):\n    return play.height\n"


@pytest.fixture(scope="module")
def master_copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analysis") / "run"
    run(deals=5000, rules="strict,wrap", players="first,tallest", out=folder)
    return folder


@pytest.fixture
def folder(cli, master_copy):
    return Path(shutil.copytree(master_copy, "my run"))


def test_report_gives_the_same_numbers_in_every_format(cli, folder):
    games = pd.read_parquet(folder / "games").query("rules == 'wrap' and player == 'tallest'")
    rate = (games["strokes"] == 0).mean()
    report = ("report", folder, "--rules", "wrap", "--player", "tallest", "--format")
    assert pd.read_csv(StringIO(cli(*report, "csv").stdout))["win_rate"].tolist() == [rate]
    assert json.loads(cli(*report, "json").stdout)[0]["win_rate"] == rate
    for people in ("table", "markdown"):
        assert f"{rate:.1%}" in cli(*report, people).stdout


@pytest.mark.parametrize(
    "command",
    ["report", "compare", "compare --baseline strict", "rounds", "rounds --against first"],
)
def test_tables_fit_80_columns(cli, folder, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    name, *options = command.split()
    lines = cli(name, folder, *options).stdout.splitlines()
    assert "wrap rules, draw any, fair play" in lines and max(map(len, lines)) <= 80
    assert re.match(r"tallest .*\d", lines[0])
    assert sum(line.startswith("  player") for line in lines) == 1


def test_details_hold_the_rest(cli, folder):
    assert "hole-in-one" in cli("report", folder, "--details").stdout
    assert "strokes verdict" in cli("compare", folder, "--details").stdout
    assert "middle 90%" in cli("rounds", folder, "--details").stdout


def test_a_long_name_takes_a_line_of_its_own(capsys):
    print_summary(results_of({"a rather long name " * 5: [0, 9], "b": [3, 9]}))
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= 80 and sum("95% interval" in line for line in lines) == 1
    assert any(re.match(r" +50% +1 to 99", line) for line in lines)


def test_a_label_with_a_comma_can_be_chosen(cli):
    labels = ["tall, then left", "tall", "then left"]
    run(
        deals=100,
        players=[load_player("first").named(each) for each in labels],
        rules="wrap",
        out="labels",
    )
    for typed, chosen in (
        (["tall, then left"], labels[:1]),
        (["tall", "then left"], labels[1:]),
        (["then left,tall,then left"], ["then left", "tall, then left"]),
    ):
        options = [each for name in typed for each in ("--player", name)]
        rows = json.loads(cli("report", "labels", *options, "--format", "json").stdout)
        assert [row["player"] for row in rows] == chosen
    assert "minus tall, then left" in cli("compare", "labels", "--baseline", labels[0]).stdout


@pytest.mark.parametrize("name", ["compare", "round_summary", "claims", "plot_win_rates"])
def test_python_takes_a_folders_name(folder, name):
    function = getattr(golfsim, name)
    assert repr(function(str(folder))) == repr(function([folder])) == repr(function(load(folder)))
    with pytest.raises(golfsim.InputError, match="not a DataFrame"):
        function(load(folder).summary())


def test_names_stay_text(capsys):
    name = "=1+1 [red]|*:smile:\x1b[2J"
    printed = {}
    for output_format in ("table", "csv", "markdown", "json"):
        print_summary(results_of({name: scores_around(9, 100)}), output_format)
        printed[output_format] = capsys.readouterr().out
    assert r"=1+1 [red]|*:smile:\x1b[2J" in printed["table"]
    assert r"=1+1 \[red\]\|\*" in printed["markdown"]
    assert pd.read_csv(StringIO(printed["csv"]))["player"][0].startswith("'=1+1 [red]")
    assert json.loads(printed["json"])[0]["player"] == name


def test_an_unfinished_run_is_reported_on_standard_error(capsys):
    print_summary(results_of({"a": [3], "b": []}, asked=10), "json")
    printed = capsys.readouterr()
    assert "unfinished" in printed.err
    assert [row["win_rate"] for row in json.loads(printed.out)] == [0, None]


def test_saved_pairs_answer_as_the_rows_did(cli, folder):
    commands = [
        ("compare", folder, "--format", "json"),
        ("compare", folder, "--baseline", "strict", "--format", "csv"),
        ("rounds", folder, "--against", "first", "--scoring", "traditional"),
    ]
    before = [cli(*command).stdout for command in commands]
    for command in commands[:2]:
        cli(*command, "--save")
    shutil.rmtree(folder / "games")
    assert [cli(*command).stdout for command in commands] == before
    cli("plot", folder, "--kind", "differences")
    assert "per-game rows" in cli("plot", folder, "--kind", "convergence", exit_code=2).stderr


def test_folders_are_compared_on_their_shared_deals(cli, folder):
    run(deals=2000, start=4001, rules="wrap", players="shortest", out="more")
    printed = cli("compare", folder, "more", "--player", "shortest", "--baseline", "tallest")
    assert "1,000 shared deals" in " ".join(printed.stdout.split())


@pytest.mark.slow
def test_the_fair_optimum_stands_beside_perfect(cli):
    run(deals=2, rules="dead-ends", players="perfect,fair-optimum,first,tallest", out="ceilings")
    results = load("ceilings")
    assert compare(results).table["role"].tolist()[2:] == ["ceiling", "paired"]
    assert results.odds["deal"].tolist() == [1, 2]
    assert re.search(r"fair-optimum +\d.* 2\n", cli("report", "ceilings").stdout)
    cli("plot", "ceilings", "--kind", "win-rates")
    assert "no scores" in cli("rounds", "ceilings", "--player", "fair-optimum", exit_code=2).stderr


def test_confirming_a_plug_in_needs_consent(cli, as_a_new_user):
    Path("mine.py").write_text(PLUG_IN)
    run(deals=1000, rules="wrap", players="first,mine.py:mine", out="sweep")
    as_a_new_user()
    assert "--run-plugins" in cli("compare", "sweep", "--confirm", exit_code=2).stderr
    confirmed = cli("compare", "sweep", "--confirm", "--run-plugins", "--deals", "2k")
    assert "fresh deals, from number 1,001" in confirmed.stdout and "2,000" in confirmed.stdout


def test_a_scorecard_is_the_same_read_or_played(cli, folder):
    card = ("rounds", "--scorecard", "--player", "tallest", "--rules", "wrap", "--start", 40)
    assert cli(*card, folder).stdout == cli(*card).stdout


def test_a_list_keeps_its_deals_own_numbers():
    Path("some.csv").write_text("deal,deck,seed\n40,golfsim,0\n7,golfsim,0\n19,golfsim,0\n")
    listed = run(deals_file="some.csv", rules="wrap", players="tallest")
    every = run(deals=40, rules="wrap", players="tallest").games().set_index("deal")
    expected = every.loc[[40, 7, 19], "strokes"].reset_index().values.tolist()
    assert listed.games()[["deal", "strokes"]].values.tolist() == expected
    assert listed.games(deals=range(1, 20))["deal"].tolist() == [7, 19]
    card, _ = Rounds(listed, 3, "strokes").scorecard()
    assert card[["deal", "strokes"]].values.tolist() == expected


def test_the_distribution_of_totals_adds_up(cli, folder):
    table = pd.read_csv(StringIO(cli("rounds", folder, "--distribution", "--format", "csv").stdout))
    sums = table.groupby(["rules", "player"])["probability"].sum()
    assert sums.tolist() == pytest.approx([1] * 4)


def test_plot_leaves_a_picture_in_the_folder(cli, folder):
    assert cli("plot", folder).stdout == f"{folder / 'distribution.png'}\n"
    assert (folder / "distribution.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("report --player talest", "Did you mean 'tallest'"),
        ("report --confidence 100", "under 100%"),
        ("compare --baseline nobody", "Choose from: first, tallest"),
        ("compare --deals 5", "--confirm"),
        ("rounds --holes 0", "at least 1"),
        ("rounds --total 999", "from 0 to 315"),
        ("rounds --separate-deals", "goes with --against"),
        ("rounds --scorecard --start 4999", "lack the games"),
        ("plot --kind winrates", "Did you mean 'win-rates'"),
        ("plot --baseline first", "goes with --kind differences"),
        ("plot --out picture.bmp", ".png, .svg or .pdf"),
        ("plot --kind rounds,cumulative --out one.png", "one kind"),
    ],
)
def test_bad_options_say_how_to_mend_them(cli, folder, command, message):
    name, *options = command.split()
    assert message in cli(name, folder, *options, exit_code=2).stderr


@pytest.mark.parametrize("command", ["report", "compare", "rounds", "plot"])
def test_an_empty_folder_is_refused_and_left_empty(cli, command):
    Path("empty").mkdir()
    assert "empty" in cli(command, "empty", exit_code=2).stderr
    assert not list(Path("empty").iterdir())


def test_a_report_imports_nothing_slow(folder):
    script = (
        "import sys; from golfsim.cli.main import golfsim;"
        "golfsim(['report', sys.argv[1]], standalone_mode=False);"
        "sys.exit(bool({'matplotlib', 'numba', 'pandas', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script, folder], check=False).returncode == 0


def test_every_command_that_ranks_takes_an_objective(cli):
    by_strokes = ("--objective", "strokes", "--scoring", "traditional")
    asked = ("--deals", 2000, "--rules", "wrap", "--player", "first,tallest", "--out", "a")
    for command in (("run", *asked), ("report", "a"), ("merge", "a", "--out", "b")):
        assert cli(*command, *by_strokes).stdout.startswith("tallest scored lowest")
    assert f"report {' '.join(by_strokes)} --details" in cli("report", "a", *by_strokes).stdout
    precise = cli("run", *asked, *by_strokes, "--precision", 1, "--baseline", "first")
    assert "interval of a difference from first" in precise.stderr
    assert "lower than first" in cli("compare", "a", *by_strokes, "--confirm").stdout
    cli("plot", "a", "--kind", "differences,mean-scores", "--format", "svg", *by_strokes)
    assert "Mean traditional score" in Path("a/mean-scores.svg").read_text("utf-8")
    assert "lower than first" in Path("a/differences.svg").read_text("utf-8")
    for unused in (by_strokes[:2], ("--kind", "differences", *by_strokes[2:])):
        assert "goes with" in cli("plot", "a", *unused, exit_code=2).stderr


def test_a_run_against_a_baseline_prints_the_differences_of_its_own_players(cli):
    where = ("--rules", "wrap", "--out", "a")
    cli("run", *where, "--player", "shortest", "--deals", 100, "--no-rows")
    asked = ("--player", "tallest,first", "--baseline", "first")
    summary, gaps = cli("run", *where, *asked, "--precision", "2%").stdout.split("medians")
    compared = cli("compare", "a", *asked).stdout.partition("--details")[0]
    assert "shortest" in summary and "win gain" in compared and compared in gaps
    as_data = cli("run", *where, *asked, "--precision", "2%", "--format", "csv").stdout
    assert as_data == cli("report", "a", "--format", "csv").stdout


def test_a_latex_table_keeps_a_name_as_text(cli):
    cli("run", "--deals", 100, "--rules", "wrap", "--player", "50%_a=tallest", "--out", "odd")
    table = cli("report", "odd", "--format", "latex").stdout.splitlines()
    assert (table[0], table[-1]) == (r"\begin{table}", r"\end{table}")
    assert table[3] == r"\begin{tabular}{lrrrr}" and table[8].startswith(r"50\%\_a & ")
    assert table[5].count(" & ") == table[8].count(" & ") == 4
    assert "wrap rules, draw any, fair play" in table[7]


@pytest.mark.parametrize("kind", ["distribution", "win-rates"])
def test_a_plot_for_a_paper_has_its_facts_and_no_headline(cli, kind):
    cli("run", "--deals", 100, "--rules", "wrap", "--player", "tallest", "--out", "one")
    largest = []
    for flags in ([], ["--no-headline"]):
        cli("plot", "one", "--kind", kind, "--out", "plot.svg", *flags)
        picture = Path("plot.svg").read_text()
        sizes = re.findall(r"scale\((0\.\d+) -", picture)  # Of the type, in hundreds of points.
        largest.append(max(map(float, sizes)))
        assert "100 deals" in picture
    assert largest[0] > largest[1]


def test_par_is_a_target_that_a_tie_makes(cli, master_copy):
    asked = ("rounds", master_copy, "--format", "csv", "--scoring", "traditional", "--target")
    assert cli(*asked, "par").stdout == cli(*asked, 46).stdout
    assert "traditional" in cli("rounds", master_copy, "--target", "par", exit_code=2).stderr
    assert "not a valid integer" in cli(*asked, "birdie", exit_code=2).stderr


def test_a_chance_that_few_deals_leave_open_is_a_range():
    _, display = Rounds(results_of({"a": [1, 2] * 15}), 9, "strokes").summary(None, 1, None, False)
    assert re.fullmatch(r"\d+ to 100%", display.rows[0]["under 90"])


@pytest.mark.parametrize("command", ["report", "compare"])
def test_only_a_terminal_is_told_of_details(cli, master_copy, command):
    assert "--details" in cli(command, master_copy).stdout
    assert "--details" not in cli(command, master_copy, "--format", "markdown").stdout
