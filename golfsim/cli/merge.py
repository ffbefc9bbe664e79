"""`golfsim merge`."""

from pathlib import Path

import click

from golfsim.cli.options import format_option, objective_option, run_plugins_option, scoring_option
from golfsim.cli.tables import FORMATS, print_summary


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
def command(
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
