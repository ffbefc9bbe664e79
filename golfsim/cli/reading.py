"""The commands that read stored results: `report`, `compare`, `plot` and `rounds`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from golfsim.cli.options import (
    confidence_option,
    format_option,
    is_given,
    list_option,
    objective_option,
    request_options,
    run_plugins_option,
    scoring_option,
    workers_option,
)
from golfsim.cli.tables import DATA_FORMATS, FORMATS, print_notices, print_result, print_summary
from golfsim.common.errors import InputError, unknown_name
from golfsim.common.text import parse_count
from golfsim.game.scoring import sole_measure


def series_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Which of the results to use: --player, --rules, --draw and --game."""
    command = request_options("rules", "draw", rules="all", draw="all")(command)
    for name in ("game", "player"):
        # Names may have commas in them, so only the results can tell how to split them.
        text = f"{name.title()}s in the results, with commas or repeats.  [default: all]"
        command = click.option(f"--{name}", multiple=True, metavar="NAME", help=text)(command)
    return command


def details_option(text: str) -> Callable[..., Any]:
    return click.option("--details", is_flag=True, help=f"Also show {text}.")


def count_option(name: str, text: str, **settings: Any) -> Callable[..., Any]:
    """An option for a count as people type it."""

    def parsed(context: click.Context, parameter: click.Parameter, value: Any) -> int | None:
        return None if value is None else parse_count(value, f"value of {name}")

    return click.option(name, type=str, callback=parsed, metavar="N", help=text, **settings)


holes_option = count_option("--holes", "The holes in a round.", default="9", show_default=True)
target_option = click.option(
    "--target",
    callback=lambda ctx, option, text: text if text == "par" else click.INT(text, option, ctx),
    metavar="TOTAL",
    help="The total to get under, or par.  [default: 10 a hole; traditional, 5 a hole]",
)
baseline_option = click.option(
    "--baseline",
    metavar="NAME",
    help="The player, end rule or draw rule to compare with.  [default: the first player; "
    "with one player, strict or the game's own rule]",
)
folders_argument = click.argument(
    "folders", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="DIR..."
)


@click.command("report")
@folders_argument
@series_options
@objective_option
@scoring_option
@confidence_option
@details_option("the wins, the median and, for Golf, the share of games in each score tier")
@format_option(*FORMATS)
def report_command(
    folders: tuple[Path, ...],
    objective: str,
    scoring: str,
    confidence: float,
    details: bool,
    output_format: str,
    **choice: Any,
) -> None:
    """Print the win rates and scores of stored results.

    Give several folders to see them in one table.

    \b
    Examples:
      golfsim report my-run
      golfsim report my-run --objective strokes
      golfsim report my-run --rules wrap --format csv
    """
    from golfsim.results.analysis.results import load

    results = load(*folders).select(**choice).judged(objective, scoring)
    print_summary(results, output_format, confidence, details)


@click.command("compare")
@folders_argument
@baseline_option
@click.option(
    "--across",
    type=click.Choice(["player", "rules", "draw"], case_sensitive=False),
    help="What differs from the baseline.  [default: whatever --baseline names]",
)
@series_options
@objective_option
@scoring_option
@confidence_option
@click.option("--save", is_flag=True, help="Keep the paired counts in DIR/pairs.parquet.")
@click.option(
    "--confirm",
    is_flag=True,
    help="Play the best player and the baseline again on fresh deals, and compare those.",
)
@count_option("--deals", "With --confirm: how many fresh deals.  [default: as many as before]")
@workers_option
@run_plugins_option
@details_option("ratios, p-values, counts and a verdict on the other measure")
@format_option(*FORMATS)
def compare_command(
    folders: tuple[Path, ...],
    across: str | None,
    save: bool,
    confirm: bool,
    game: tuple[str, ...],
    details: bool,
    output_format: str,
    **choice: Any,
) -> None:
    """Rank players, or rules, against a baseline on the same deals.

    It needs per-game rows, or the paired counts that --save keeps.

    \b
    Examples:
      golfsim compare my-run --baseline tallest
      golfsim compare my-run --baseline tallest --objective strokes
      golfsim compare my-run --baseline strict --player tallest
      golfsim compare my-sweep --baseline tallest --confirm
    """
    playing = {name: choice.pop(name) for name in ("deals", "workers", "run_plugins")}
    if not confirm and any(playing.values()):
        raise InputError("--deals, --workers and --run-plugins go with --confirm. Add that.")
    if confirm and across not in (None, "player"):
        raise InputError("--confirm is for the best of several players. Leave out --across.")

    from golfsim.results.analysis.comparison import compare
    from golfsim.results.analysis.results import load

    results = load(*folders).select(game=game)
    print_notices(results.notices())
    if confirm:
        from golfsim.runner.api import confirm as confirm_winner

        comparison = confirm_winner(results, **choice, **playing, progress=True)
    else:
        comparison = compare(results, across=across, **choice)
    if save:
        print_notices(f"Saved the paired counts in {path}." for path in results.save_pairs())
    more = [] if details or output_format != "table" else ["--details adds ratios and tests."]
    print_result(comparison.table, lambda: comparison.display(details).noting(more), output_format)
    if output_format in DATA_FORMATS:
        print_notices(comparison.remarks)


# The options that each kind of plot takes.
PLOT_KINDS = {
    "distribution": ("scoring",),
    "cumulative": ("scoring",),
    "win-rates": ("claimed", "objective"),
    "mean-scores": ("scoring", "objective"),
    "differences": ("baseline", "measure", "objective", "scoring"),
    "convergence": (),
    "rounds": ("scoring", "holes", "target"),
    "sweep": ("parameter", "objective", "scoring"),
}
_OF_WINS = {"win-rates", "differences", "convergence", "sweep"}  # Unless they are told otherwise.
PICTURE_FORMATS = ("png", "svg", "pdf")


@click.command("plot")
@folders_argument
@list_option(
    "--kind",
    "kinds",
    metavar="KIND",
    help=f"What to draw, with commas or repeats: {', '.join(PLOT_KINDS)}.  [default: distribution]",
)
@series_options
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="A picture file, or a folder for KIND.png.  [default: the first DIR]",
)
@click.option(
    "--format",
    "picture_format",
    type=click.Choice(PICTURE_FORMATS, case_sensitive=False),
    help="The type of picture.  [default: that of --out, or png]",
)
@objective_option
@scoring_option
@holes_option
@target_option
@baseline_option
@click.option(
    "--measure",
    type=click.Choice(["wins", "relative", "strokes"], case_sensitive=False),
    help="What the differences are in. relative: wins, as a share of the baseline's.  "
    "[default: the objective]",
)
@list_option(
    "--parameter",
    metavar="NAME",
    help="One or two parameters to draw a sweep by.  [default: those that vary]",
)
@click.option("--no-claims", is_flag=True, help="Leave the claimed bands out of win-rates.")
@click.option("--no-headline", is_flag=True, help="Leave out the title, as for a paper.")
def plot_command(
    folders: tuple[Path, ...],
    kinds: list[str] | None,
    out: Path | None,
    picture_format: str | None,
    no_claims: bool,
    no_headline: bool,
    **options: Any,
) -> None:
    """Draw stored results, and print the name of each picture.

    \b
    Examples:
      golfsim plot my-run
      golfsim plot my-run --kind win-rates,mean-scores --format svg
      golfsim plot my-run --kind differences --baseline first --out gain.pdf
      golfsim plot my-sweep --kind sweep
    """
    files = _picture_files(kinds or ["distribution"], out, folders[0], picture_format)
    _refuse_unused_by_plots(list(files), options)

    from golfsim.results.analysis.results import load
    from golfsim.results.plots.panels import save_plot
    from golfsim.studies.claims.stated import claimed_bands

    results = load(*folders)
    choice = {name: options[name] for name in ("player", "rules", "draw", "game")}
    print_notices(results.select(**choice).notices())
    options["claimed"] = None if no_claims else claimed_bands()
    if not is_given("objective"):  # Each kind of plot has its own.
        del options["objective"]
    for kind, file in files.items():
        own = {name: options[name] for name in PLOT_KINDS[kind] if name in options}
        click.echo(save_plot(results, file, kind, headline=not no_headline, **choice, **own))


def _refuse_unused_by_plots(kinds: list[str], options: dict[str, Any]) -> None:
    for name in ("objective", "scoring", "holes", "target", "baseline", "measure", "parameter"):
        users = [kind for kind in PLOT_KINDS if name in PLOT_KINDS[kind]]
        if is_given(name) and not set(users) & set(kinds):
            raise InputError(f"--{name} goes with --kind {' or '.join(users)}. Add that.")
    if set(kinds) <= _OF_WINS:
        objective = "strokes" if options["measure"] == "strokes" else options["objective"]
        sole_measure(objective, options["scoring"])


def _picture_files(
    kinds: list[str], out: Path | None, folder: Path, picture_format: str | None
) -> dict[str, Path]:
    for kind in kinds:
        if kind not in PLOT_KINDS:
            raise unknown_name("kind of plot", kind, PLOT_KINDS)
    if out is None or out.is_dir() or not out.suffix:
        return {kind: (out or folder) / f"{kind}.{picture_format or 'png'}" for kind in kinds}
    if len(set(kinds)) > 1:
        raise InputError(f"{out} can hold one kind of plot. Give --out a folder for several.")
    if picture_format and out.suffix.lower() != f".{picture_format}":
        raise InputError(f"{out} is not named as a {picture_format} file. Leave out --format.")
    return {kinds[0]: out}


# The options that belong to each of the command's answers. The first asks for that answer.
_ROUNDS_ANSWERS = {
    "scorecard": ("scorecard", "start", "deck", "seed", "deals_file"),
    "against": ("against", "separate_deals"),
    "distribution": ("distribution",),
    "summary": ("target", "best_of", "total", "details"),
}


@click.command("rounds")
@click.argument("folders", nargs=-1, type=click.Path(path_type=Path), metavar="[DIR]...")
@series_options
@holes_option
@scoring_option
@target_option
@count_option("--best-of", "Rounds to take a personal best from.", default="100", show_default=True)
@click.option("--total", type=int, metavar="TOTAL", help="A total of your own, for its percentile.")
@click.option("--distribution", is_flag=True, help="Print the chance of every total.")
@click.option(
    "--against", metavar="NAME", help="Print stroke play and match play against a player."
)
@click.option("--separate-deals", is_flag=True, help="With --against: each gets its own deals.")
@click.option(
    "--scorecard",
    is_flag=True,
    help="Print one round: from DIR's games, or with no DIR played now, by default by tallest "
    "under the game's own rules.",
)
@count_option("--start", "With --scorecard: the first hole's deal.  [default: the first]")
@request_options("deck", "seed", "deals_file")
@confidence_option
@details_option("the median total and the middle 90% of totals")
@format_option(*FORMATS)
def rounds_command(
    folders: tuple[Path, ...],
    player: tuple[str, ...],
    rules: list[str] | None,
    draw: list[str] | None,
    game: tuple[str, ...],
    output_format: str,
    **options: Any,
) -> None:
    """Totals, targets, matches and scorecards over several holes.

    \b
    Examples:
      golfsim rounds my-run --holes 18 --total 171
      golfsim rounds my-run --player tallest --against first
      golfsim rounds --scorecard --player tallest,perfect --rules wrap
      golfsim rounds --scorecard --game tripeaks
    """
    answer = _answer_of_rounds(options, bool(folders))

    from golfsim.results.analysis.results import load
    from golfsim.results.analysis.rounds import Rounds

    if folders:
        results = load(*folders).select(game=game)
        selection = results.select(player, rules, draw)
        print_notices(selection.notices())
    else:
        from golfsim.runner.api import play_round

        if len(game) > 1:
            raise InputError("A scorecard is played at one game. Give --game once.")
        asked = {name: options[name] for name in _ROUNDS_ANSWERS["scorecard"][1:]}
        asked |= {"game": game[0] if game else None, "rules": rules, "draw": draw}
        asked["players"] = ",".join(player) or None
        results = selection = play_round(options["holes"], **asked)

    rounds = Rounds(selection, options["holes"], options["scoring"], options["confidence"])
    if answer == "scorecard":
        table, display = rounds.scorecard(options["start"])
    elif answer == "against":
        table, display = rounds.matches(results, options["against"], not options["separate_deals"])
    elif answer == "distribution":
        table, display = rounds.distribution()
    else:
        table, display = rounds.summary(**{name: options[name] for name in _ROUNDS_ANSWERS[answer]})
    print_result(table, lambda: display, output_format)


def _answer_of_rounds(options: dict[str, Any], has_results: bool) -> str:
    """Which answer is asked for. An option that it would ignore is refused."""
    given = list(filter(is_given, options))
    answer = next((name for name in _ROUNDS_ANSWERS if name in given), "summary")
    for owner, names in _ROUNDS_ANSWERS.items():
        for name in (name for name in names if name in given and owner != answer):
            flag = f"--{name.replace('_', '-')}"
            if answer == "summary":
                raise InputError(f"{flag} goes with --{owner}. Add that, or leave it out.")
            raise InputError(f"{flag} does not go with --{answer}. Ask for one at a time.")
    if has_results and {"deck", "seed", "deals_file"} & set(given):
        raise InputError(
            "DIR has its own deals. Leave out DIR, or --deck, --seed and --deals-file."
        )
    if not has_results and answer != "scorecard":
        raise InputError("Give a folder that `golfsim run` made, or ask for a --scorecard.")
    return answer
