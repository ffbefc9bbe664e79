"""`golfsim rounds`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from golfsim.cli.options import (
    confidence_option,
    count_option,
    details_option,
    format_option,
    holes_option,
    is_given,
    request_options,
    scoring_option,
    series_options,
    target_option,
)
from golfsim.cli.tables import (
    DATA_FORMATS,
    FORMATS,
    print_display,
    print_frame,
    print_if_unfinished,
)
from golfsim.common.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from golfsim.common.display import Display
    from golfsim.results.analysis.results import Results

# The options that belong to each of the command's answers. The first asks for that answer.
_ANSWERS = {
    "scorecard": ("scorecard", "start", "deck", "seed", "deals_file"),
    "against": ("against", "separate_deals"),
    "distribution": ("distribution",),
    "summary": ("target", "best_of", "total", "details"),
}


@click.command()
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
def command(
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
    answer = _answer(options, bool(folders))

    from golfsim.results.analysis.results import load

    if folders:
        results = load(*folders).select(game=game)
        selection = results.select(player, rules, draw)
        print_if_unfinished(selection)
    else:
        from golfsim.runner.api import play_round

        if len(game) > 1:
            raise InputError("A scorecard is played at one game. Give --game once.")
        asked = {name: options[name] for name in _ANSWERS["scorecard"][1:]}
        asked |= {"game": game[0] if game else None, "rules": rules, "draw": draw}
        results = selection = play_round(
            options["holes"], players=",".join(player) or None, **asked
        )

    table, display = _answered(answer, results, selection, options)
    if output_format in DATA_FORMATS:
        print_frame(table, output_format)
    else:
        print_display(display, output_format)


def _answer(options: dict[str, Any], has_results: bool) -> str:
    """Which answer is asked for. An option that it would ignore is refused."""
    given = list(filter(is_given, options))
    answer = next((name for name in _ANSWERS if name in given), "summary")
    for owner, names in _ANSWERS.items():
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


def _answered(
    answer: str, results: "Results", selection: "Results", options: dict[str, Any]
) -> "tuple[pd.DataFrame, Display]":
    from golfsim.results.analysis import rounds

    def taken(*names: str) -> dict[str, Any]:
        return {name: options[name] for name in ("holes", "scoring", *names)}

    if answer == "scorecard":
        table, show = rounds.scorecard_of(selection, **taken("start")), rounds.scorecard_display
    elif answer == "against":
        settings = taken("against", "confidence")
        settings["same_deals"] = not options["separate_deals"]
        table, show = rounds.match_summary(results, selection, **settings), rounds.match_display
    elif answer == "distribution":
        table = rounds.round_distribution(selection, **taken())
        show = rounds.round_distribution_display
    else:
        table = rounds.round_summary(selection, **taken("target", "best_of", "total", "confidence"))
        show = partial(
            rounds.round_summary_display,
            details=options["details"],
            is_usual_target=options["target"] is None,
        )
    return table, show(table.to_dict("records"), selection).noting(
        rounds.round_notes(selection, **taken())
    )
