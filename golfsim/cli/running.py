"""The commands that run experiments: `run`, `merge` and `claims`."""

from dataclasses import replace
from os.path import normpath
from pathlib import Path
from shutil import get_terminal_size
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
from golfsim.cli.tables import (
    DATA_FORMATS,
    FORMATS,
    PAGE_FORMATS,
    print_display,
    print_frame,
    print_lines,
    print_note,
    print_notices,
    print_summary,
)


@click.command("run", short_help="Play many deals and store the results.")
@click.argument("experiment", required=False)
@request_options(deals="1M, or fewer for a slow player", rules="all four, or the game's own")
@list_option(
    "--player",
    "players",
    metavar="PLAYER",
    help="A name from `golfsim players`, mine.py:name or package.module:name, with commas or "
    "repeats.  [default: tallest]",
)
@objective_option
@scoring_option
@click.option(
    "--rows/--no-rows",
    default=None,
    help="Keep a row for each game, or only counts.  [default: rows]",
)
@click.option(
    "--precision",
    metavar="WIDTH",
    help="Play until each win rate is known to plus or minus this, like 0.001 or 0.1%; or for "
    "strokes each mean, like 0.05. --deals is then the most to play.",
)
@click.option(
    "--baseline",
    metavar="PLAYER",
    help="Apply --precision to each paired difference from this player.",
)
@click.option(
    "--out",
    metavar="DIR",
    help="The folder for results.  [default: under results/, named from the run]",
)
@workers_option
@click.option("--scheduler", metavar="ADDRESS", help="Play on the Dask cluster at this address.")
@run_plugins_option
@format_option(*FORMATS)
def run_command(
    experiment: str | None, output_format: str, run_plugins: bool, **flags: Any
) -> None:
    """Play every combination of player, end rule and draw rule on the same deals.

    EXPERIMENT is a TOML file of these options, which flags override, or the folder of an earlier
    run. On a folder with results in it, only what is missing is played: that resumes a stopped
    run, or adds deals, players or rules.

    With --objective strokes, expert, master and fair-optimum play for the lowest score.

    \b
    Examples:
      golfsim run --deals 10M --rules strict,wrap --player first,tallest
      golfsim run --player tallest,expert --objective strokes
      golfsim run --game tripeaks --player random,tallest
      golfsim run --player mine.py:name --precision 0.05% --out results/mine
    """
    from golfsim.results.store.manifest import MANIFEST
    from golfsim.results.store.store import PlayerChanged
    from golfsim.runner.experiment import load_experiment
    from golfsim.runner.runner import run_experiment

    given = {name: value for name, value in flags.items() if is_given(name)}
    loaded = load_experiment(experiment, given, print_note, run_plugins=run_plugins)
    folders = [loaded.out] if loaded.out else loaded.default_folders()
    final = loaded.final()
    for out in folders:
        if out == folders[-1] != folders[0]:
            click.echo("A player has changed since the last run, so this is a new one.", err=True)
        try:
            results = run_experiment(replace(loaded, out=out), progress=True)
            break
        except PlayerChanged:
            if out == folders[-1]:
                raise
        except KeyboardInterrupt:
            if (out / MANIFEST).exists():
                click.echo(f"The work so far is in {out}.\nThe same command resumes it.", err=True)
            raise
    shown = given.get("objective", final.objective), given.get("scoring", final.scoring)
    print_summary(results.judged(*shown), output_format)
    if final.baseline and output_format not in DATA_FORMATS:
        from golfsim.results.analysis.comparison import compare

        asked = {(each.variant, each.series.player) for each in final.assignments}
        own = results.only(x for x in results.series if (x.variant, x.player) in asked)
        gaps = compare(own, final.baseline, objective=final.objective.name, scoring=final.scoring)
        click.echo()
        more = ["`golfsim compare` gives these as data, or with --details."]
        print_display(gaps.display().noting(more * (output_format == "table")), output_format)
    click.echo(f"Results are in {normpath(out)}", err=True)


@click.command("merge", short_help="Join folders of results.")
@click.argument("folders", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="The folder to merge into: a new one, or a run of the same deck and seed.",
)
@run_plugins_option
@objective_option
@scoring_option
@format_option(*FORMATS)
def merge_command(
    folders: tuple[Path, ...], out: Path, run_plugins: bool, output_format: str, **shown: str
) -> None:
    """Join FOLDERS from different machines or a job array, counting each deal once.

    They must share a deck and seed. Damaged chunks are named and played again. Deals that an
    unfinished run never reached are not: `golfsim run DIR` finishes the merged folder.

    \b
    Example:
      golfsim merge results/part-1 results/part-2 --out results/whole
    """
    from golfsim.runner.merging import merge

    results = merge(folders, out=out, run_plugins=run_plugins, progress=True)
    print_summary(results.judged(**shown), output_format)
    click.echo(f"Results are in {out}", err=True)


@click.command("claims")
@click.argument("folders", nargs=-1, type=click.Path(path_type=Path), metavar="[DIR]...")
@list_option(
    "--only",
    metavar="CLAIM",
    help="Only these, with commas or repeats: win-rates, wrapping, nine-holes, eighteen-holes, "
    "par, typical-game, tips-in-wins, tips-in-strokes, king-ace, tall-column, perfect-play, "
    "one-in-fifty.",
)
@click.option("--deals", metavar="N", help="With no DIR, the deals to play now.  [default: 2M]")
@workers_option
@click.option("--brief", is_flag=True, help="Print just the verdicts, without the evidence.")
@confidence_option
@format_option(*FORMATS)
def claims_command(
    folders: tuple[Path, ...], brief: bool, output_format: str, **asked: Any
) -> None:
    """Test the claims made about Golf, such as "3% against 15 to 20%".

    First comes each claim, for whom it holds, and our figure; then the evidence. With no DIR
    it plays the fast players now, in about a minute, and takes the costly figures from summaries
    shipped with golfsim, which it marks.

    \b
    golfsim claims --only win-rates
    golfsim claims results/heuristics results/skill results/winnable
    """
    import pandas as pd

    from golfsim.results.analysis.results import load
    from golfsim.studies.claims.findings import evidence_display, overview, overview_table
    from golfsim.studies.claims.judging import claims

    results = load(*folders) if folders else None
    findings = claims(results, **asked, progress=True)
    if output_format in DATA_FORMATS:
        tables = [each.table for each in findings.values()]
        print_frame(pd.concat([each for each in tables if len(each)] or tables), output_format)
    else:
        every = findings.values()
        if output_format in PAGE_FORMATS:
            print_display(overview_table(every), output_format)
        else:
            print_lines(overview(every, get_terminal_size().columns))
        for finding in (each for each in every if each.measurements and not brief):
            click.echo("\n")
            print_display(evidence_display(finding), output_format)
    if results:
        print_notices(results.notices())
