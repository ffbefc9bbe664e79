"""`golfsim rounds`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from golfsim.cli.options import draw_option, format_option, rules_option
from golfsim.cli.result_options import (
    confidence_option,
    count_option,
    holes_option,
    player_option,
    scoring_option,
    target_option,
)
from golfsim.cli.tables import FORMATS, print_frame, print_notices
from golfsim.errors import InputError

if TYPE_CHECKING:
    from golfsim.analysis.results import Results

# The options that belong to each of the command's answers. The first asks for that answer.
_ANSWERS = {
    "scorecard": ("scorecard", "start", "deck", "seed"),
    "against": ("against", "separate_deals"),
    "distribution": ("distribution",),
    "summary": ("target", "best_of", "total"),
}


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(path_type=Path), metavar="[DIR]...")
@player_option("all")
@rules_option("all")
@draw_option("all")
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
    "under strict rules.",
)
@count_option("--start", "With --scorecard: the first hole's deal.  [default: the first]")
@click.option("--deck", metavar="DECK", help="With --scorecard and no DIR: golfsim or pysol.")
@click.option("--seed", type=int, metavar="N", help="With --scorecard and no DIR: the seed.")
@confidence_option
@format_option(*FORMATS)
def command(
    folders: tuple[Path, ...],
    player: list[str],
    rules: list[str],
    draw: list[str],
    holes: int,
    scoring: str,
    output_format: str,
    **options: Any,
) -> None:
    """Totals, targets, matches and scorecards over several holes.

    \b
    Examples:
      golfsim rounds my-run --holes 18 --total 171
      golfsim rounds my-run --player tallest --against first
      golfsim rounds --scorecard --player tallest,perfect --rules wrap
    """
    answer = _answer(options, bool(folders))

    from golfsim.analysis.results import load
    from golfsim.text import counted

    round_: dict[str, Any] = {"holes": holes, "scoring": scoring}
    title = f"{counted(holes, 'hole')}, {scoring} scoring"
    if folders:
        results = load(*folders)
        selection = results.select(player, rules, draw)
        print_notices(selection.notices())
    else:
        from golfsim.research.scorecard import play_round

        deals = {name: options[name] for name in ("start", "deck", "seed")}
        results = selection = play_round(
            player or "tallest", rules or "strict", draw or "any", holes=holes, **deals
        )

    if answer == "scorecard":
        from golfsim.reports.rounds_text import scorecard_text
        from golfsim.research.scorecard import scorecard_of

        card = scorecard_of(selection, start=options["start"], **round_)
        notes = [f"Deals from {selection.provenance()}."]
        title = f"Scorecard: {title}"
        print_frame(card, output_format, text=scorecard_text(card), title=title, notes=notes)
    elif answer == "against":
        _print_matches(results, selection, title, output_format, options | round_)
    else:
        _print_totals(selection, title, output_format, options | round_)


def _answer(options: dict[str, Any], has_results: bool) -> str:
    """Which answer is asked for. An option that it would ignore is refused."""
    source = click.get_current_context().get_parameter_source
    given = [name for name in options if source(name) is not ParameterSource.DEFAULT]
    answer = next((name for name in _ANSWERS if name in given), "summary")
    for owner, names in _ANSWERS.items():
        for name in (name for name in names if name in given and owner != answer):
            flag = f"--{name.replace('_', '-')}"
            if answer == "summary":
                raise InputError(f"{flag} goes with --{owner}. Add that, or leave it out.")
            raise InputError(f"{flag} does not go with --{answer}. Ask for one at a time.")
    if has_results and {"deck", "seed"} & set(given):
        raise InputError("DIR has its own deck and seed. Leave out DIR, or --deck and --seed.")
    if not has_results and answer != "scorecard":
        raise InputError("Give a folder that `golfsim run` made, or ask for a --scorecard.")
    return answer


def _print_totals(results: "Results", title: str, output_format: str, options: Any) -> None:
    from golfsim.analysis import rounds
    from golfsim.reports import rounds_text

    notes = [f"Deals from {results.provenance()}."]
    if options["distribution"]:
        table = rounds.round_distribution(results, options["holes"], options["scoring"])
        text = rounds_text.round_distribution_text(table)
    else:
        names = ("holes", "scoring", "target", "best_of", "total", "confidence")
        table = rounds.round_summary(results, **{name: options[name] for name in names})
        text = rounds_text.round_summary_text(table)
        notes.insert(0, _intervals_note(options["confidence"]))
    print_frame(table, output_format, text=text, title=f"Rounds of {title}", notes=notes)


def _print_matches(
    results: "Results", selection: "Results", title: str, output_format: str, options: Any
) -> None:
    from golfsim.analysis.matches import match_summary
    from golfsim.reports.rounds_text import match_summary_text

    settings = {name: options[name] for name in ("holes", "scoring", "confidence")}
    same_deals = not options["separate_deals"]
    table = match_summary(results, selection, options["against"], same_deals=same_deals, **settings)
    against = table["against"][0] + " (clairvoyant)" * bool(table["against_clairvoyant"][0])
    print_frame(
        table,
        output_format,
        text=match_summary_text(table),
        title=f"Against {against} on {'the same' if same_deals else 'separate'} deals: {title}",
        notes=[_intervals_note(options["confidence"]), f"Deals from {results.provenance()}."],
    )


def _intervals_note(confidence: float) -> str:
    from golfsim.reports.wording import confidence_text

    return f"Brackets and ± are {confidence_text(confidence)} intervals."
