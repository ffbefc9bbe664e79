"""Test what is said about Golf against results."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from golfsim.common.errors import InputError, unknown_name
from golfsim.common.notices import log_warning
from golfsim.common.text import parse_count
from golfsim.game.games import GAMES, GOLF
from golfsim.game.rules import DRAW_RULES, END_RULES, items_of
from golfsim.players.loading import load_player
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.store.folder_reader import open_folder
from golfsim.results.store.series import Series
from golfsim.runner.api import run
from golfsim.studies.claims import measurements as verdicts
from golfsim.studies.claims.findings import Finding
from golfsim.studies.claims.measurements import TESTS, Evidence
from golfsim.studies.claims.stated import stated_claims, tip_trials

SHIPPED = Path(__file__).with_name("shipped")
"""Summaries of the costly runs: `expert`, `master` and the ceilings."""

QUICK_DEALS = 2_000_000
MAX_QUICK_DEALS = 20_000_000
_SLOW_SHARE = 20  # Players that search runs get this many times fewer deals.
_LADDER = ("first", "random", "shortest", "tallest")
_TIP_TESTS = ("tips_in_wins", "tips_in_strokes", "best_tip")
_TIP_RULES = ("strict", "no-wrap", "wrap")


def claims(
    results: "ResultsOrFolders | None" = None,
    *,
    only: str | Iterable[str] | None = None,
    deals: int | str | None = None,
    confidence: float = 0.95,
    workers: int | None = None,
    progress: bool = False,
) -> dict[str, Finding]:
    """Test each claim, or `only` some, and return the findings by name.

    With no `results`, the fast players play `deals` deals now, which by default takes about a
    minute, and the costly figures come from summaries shipped in the package.

    >>> claims(only="wrapping", deals="20k")["wrapping"].conclusion
    'Holds for every player and rule tested.'
    """
    stated = stated_claims()
    names = items_of(only) or list(stated)
    for name in set(names) - stated.keys():
        raise unknown_name("claim", name, stated)
    shipped: list[Series] = []
    if results is None:
        with_tips = any(stated[name]["test"] in _TIP_TESTS for name in names)
        played = _quick_run(QUICK_DEALS if deals is None else deals, with_tips, workers, progress)
        results = Results(played.stored, *(open_folder(each) for each in sorted(SHIPPED.iterdir())))
        shipped = [each for each in results.series if each not in played.series]
    elif (deals, workers) != (None, None):
        raise InputError("Give either results to read, or deals and workers to play, not both.")
    claimed = _claimed_games(as_results(results), stated.values())
    return {name: _finding(claimed, confidence, shipped, **stated[name]) for name in names}


def _claimed_games(results: Results, stated: Iterable[dict[str, Any]]) -> Results:
    games = dict.fromkeys(GAMES[claim.get("game", GOLF.name)] for claim in stated)
    about = f"The claims are about {' and '.join(map(str, games))}"
    others = ", ".join(game.name for game in results.played_games if game not in games)
    if not games.keys() & set(results.played_games):
        raise InputError(
            f"{about}, and say nothing of {others}. Use `golfsim report` for these results, or "
            "give a folder of standard Golf."
        )
    if others:
        log_warning(f"{about}, so these are left out: {others}.")
    return results


def _quick_run(deals: int | str, with_tips: bool, workers: int | None, progress: bool) -> Results:
    count = parse_count(deals, "number of deals")
    if count > MAX_QUICK_DEALS:
        raise InputError(
            f"These games are held in memory, so the limit is {MAX_QUICK_DEALS:,} deals. "
            "For more, use `golfsim run` and test the claims on its folder."
        )
    players = [
        {"player": name, "rules": list(END_RULES), "draw": list(DRAW_RULES), "deals": count}
        for name in _LADDER
    ]
    trials = dict.fromkeys(name for trial in tip_trials() for name in trial.players if with_tips)
    for player in (load_player(name) for name in trials if name not in _LADDER):
        share = 1 if player.speed >= load_player("tallest").speed else _SLOW_SHARE
        players.append({"player": player, "rules": _TIP_RULES, "deals": -(-count // share)})
    return run(players=players, workers=workers, progress=progress)


def _finding(
    results: Results,
    confidence: float,
    shipped: list[Series],
    name: str,
    statement: str,
    test: str,
    figure: str,
    game: str = GOLF.name,
    **terms: object,
) -> Finding:
    own = [each for each in results.series if each.game == GAMES[game]]
    evidence = Evidence(results.only(own or results.series), confidence)
    measurements = [
        each if each.deals >= verdicts.MIN_DEALS else each._replace(verdict=verdicts.UNRESOLVED)
        for each in (TESTS[test](evidence, **terms) if own else ())
    ]
    rule = " ".join((TESTS[test].__doc__ or "").split())
    return Finding(name, statement, rule, evidence.confidence, measurements, shipped, figure)
