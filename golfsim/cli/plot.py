"""`golfsim plot`."""

from pathlib import Path
from typing import Any

import click

from golfsim.cli.options import (
    baseline_option,
    folders_argument,
    holes_option,
    is_given,
    list_option,
    objective_option,
    scoring_option,
    series_options,
    target_option,
)
from golfsim.cli.tables import print_if_unfinished
from golfsim.common.errors import InputError, unknown_name
from golfsim.game.scoring import sole_measure

# The options that each kind of plot takes.
KINDS = {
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


@click.command()
@folders_argument
@list_option(
    "--kind",
    "kinds",
    metavar="KIND",
    help=f"What to draw, with commas or repeats: {', '.join(KINDS)}.  [default: distribution]",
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
def command(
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
    files = _files(kinds or ["distribution"], out, folders[0], picture_format)
    _refuse_unused(list(files), options)

    from golfsim.results.analysis.results import load
    from golfsim.results.plots.panels import save_plot
    from golfsim.studies.claims.stated import claimed_bands

    results = load(*folders)
    choice = {name: options[name] for name in ("player", "rules", "draw", "game")}
    print_if_unfinished(results.select(**choice))
    options["claimed"] = None if no_claims else claimed_bands()
    for kind, file in files.items():
        own = {name: options[name] for name in KINDS[kind] if name != "objective" or is_given(name)}
        click.echo(save_plot(results, file, kind, headline=not no_headline, **choice, **own))


def _refuse_unused(kinds: list[str], options: dict[str, Any]) -> None:
    for name in ("objective", "scoring", "holes", "target", "baseline", "measure", "parameter"):
        users = [kind for kind in KINDS if name in KINDS[kind]]
        if is_given(name) and not set(users) & set(kinds):
            raise InputError(f"--{name} goes with --kind {' or '.join(users)}. Add that.")
    if set(kinds) <= _OF_WINS:
        sole_measure(
            "strokes" if options["measure"] == "strokes" else options["objective"],
            options["scoring"],
        )


def _files(
    kinds: list[str], out: Path | None, folder: Path, picture_format: str | None
) -> dict[str, Path]:
    for kind in kinds:
        if kind not in KINDS:
            raise unknown_name("kind of plot", kind, KINDS)
    if out is None or out.is_dir() or not out.suffix:
        return {kind: (out or folder) / f"{kind}.{picture_format or 'png'}" for kind in kinds}
    if len(set(kinds)) > 1:
        raise InputError(f"{out} can hold one kind of plot. Give --out a folder for several.")
    if picture_format and out.suffix.lower() != f".{picture_format}":
        raise InputError(f"{out} is not named as a {picture_format} file. Leave out --format.")
    return {kinds[0]: out}
