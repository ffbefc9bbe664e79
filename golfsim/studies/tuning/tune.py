"""Tune a player's parameters, then measure the result on deals that the search never saw."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd

from golfsim.common.errors import InputError, PlayerError
from golfsim.common.files import PathName, user_path
from golfsim.common.notices import log_warning, showing_progress, showing_status
from golfsim.common.statistics.intervals import NO_ESTIMATE
from golfsim.common.text import Count, parse_count, short_count
from golfsim.common.threads import Pool
from golfsim.game.definitions import GameSpec, definition_of
from golfsim.game.rules import Draws, Rules, Variant, items_of
from golfsim.game.scoring import STROKES, WIN, Objective, as_objective, sole_measure
from golfsim.players.evaluator import Evaluator
from golfsim.players.loading import load_player, ready_player
from golfsim.players.player import Player
from golfsim.players.plugins.function import format_parameters
from golfsim.players.spec import PlayerSpec
from golfsim.results.analysis.paired import PairedCounts
from golfsim.results.store.reloading import speed_of
from golfsim.results.store.series import possible_scores
from golfsim.runner.request import Request, as_workers
from golfsim.runner.tasks import trial
from golfsim.studies.tuning.result import Tuning, estimates
from golfsim.studies.tuning.search import Generation, Search, Space, Values, journaled

LEAST_BUDGET, MAX_BUDGET = 1_000, 10**11
_DEFAULT_SECONDS, _DEFAULT_MOST = 60, 20_000_000
_FRESH_SHARE, _WORTH_SHARE = 0.1, 0.3  # Of the budget, on top of it.
_MOST_FRESH_DEALS = 2_000_000
_HURRIED = 10  # After Ctrl-C there are this many times fewer fresh deals.

Trial = Callable[[Sequence[Player], range], list[PairedCounts]]


def tune(
    player: str | Player,
    rules: Rules = None,
    draw: Draws = None,
    *,
    objective: str = "win",
    scoring: str = "strokes",
    only: str | Iterable[str] = (),
    budget: Count | None = None,
    seed: int = 0,
    workers: int | None = None,
    out: PathName | None = None,
    game: GameSpec = None,
    progress: bool = False,
) -> Tuning:
    """Find the parameters with which a player wins most, or leaves fewest `"strokes"`.

    It tunes every numeric parameter, or `only` some, within their limits. The search plays
    `budget` games, by default about a minute's worth. A seed gives one result on any number of
    workers. Ctrl-C returns the best so far, and the same call resumes a search kept in `out`.
    Strokes may be counted by `scoring="traditional"`.

    >>> tuning = tune("careless(miss=0.5)", "wrap", budget="200k")
    >>> tuning.parameters["miss"] < 0.1, tuning.win_difference.low > 0
    (True, True)
    """
    request = Request.of(game=game, rules=rules, draw=draw, seed=seed)
    deck, variant = request.deck, request.variant
    aim = sole_measure(objective, scoring)
    start = ready_player(player, variant, as_objective(objective))
    space = Space(start, items_of(only))
    if isinstance(start, Evaluator) and not variant.game.stock:
        raise InputError(
            f"{variant.game} has no stock, so an evaluator always plays the longest run and its "
            "parameters change nothing. Tune a heuristic instead."
        )
    with showing_status("Compiling", progress):
        engine = start.engine(variant)
    if engine.path == "python":
        log_warning(f"{start.name} is not compiled, so it tunes slowly: {engine.reason}.")
    games = _budget(budget, start, variant)
    search = Search(space, aim, possible_scores(aim.scoring, variant.game), games, deck.seed)
    threads = partial(Pool, as_workers(workers), start.memory_in(variant))
    fresh = range(1, 1 + min(max(int(_FRESH_SHARE * games), LEAST_BUDGET), _MOST_FRESH_DEALS))
    asked = {
        "player": start.identity,
        "game": definition_of(variant.game),
        "end rule": variant.rules,
        "draw rule": variant.draw,
        "objective": aim.name,
        "choice of parameters": space.axes,
        "budget": games,
        "seed": deck.seed,
    }

    def measure(number: int, candidates: Sequence[Values], deals: range) -> Generation:
        try:
            pairs = trial(pool, deck, variant, [start(**values) for values in candidates], deals)
        except PlayerError as error:
            raise PlayerError(
                f"{error}\nThe search chose those values. To rule them out, narrow the "
                "parameters' `limits`, or leave one alone with --only."
            ) from error
        return Generation(list(candidates), [x.score_counts(aim.scoring).tolist() for x in pairs])

    def confirmed(deals: range, is_finished: bool) -> Tuning:
        play, tuned = partial(trial, pool, deck, variant), start(**search.best())
        pair = play([start, tuned], deals)[1]
        # The text that loads the tuned player must also say what it plays for.
        told = start.parameters.get("objective", WIN.name)
        values = ({"objective": told} if told != WIN.name else {}) | search.best()
        return Tuning(
            player=tuned,
            spec=_spec(player, values) if isinstance(player, str) else tuned.name,
            parameters=dict(tuned.parameters),
            starting_player=start,
            variant=variant,
            objective=as_objective(objective).name,
            measure=aim,
            seed=deck.seed,
            budget=games,
            finished=is_finished,
            deals=pair.deals,
            aimed=estimates(pair, aim),
            **estimates(pair, WIN) | estimates(pair, STROKES),
            worth=_worth(play, tuned, space, aim, int(games * _WORTH_SHARE) * is_finished, deals),
            history=search.history(),
        )

    measured = measure if out is None else journaled(user_path(out), asked, measure)
    work = games * (1 + _WORTH_SHARE) + 2 * len(fresh)
    try:
        with threads() as pool, showing_progress(progress) as report:
            for done in search.games:
                search.advance(measured)
                report(done / work, f"Searched {short_count(done)} of {short_count(games)} games")
            report(games / work, "Confirming on fresh deals, and weighing each parameter")
            return confirmed(fresh, is_finished=True)
    except KeyboardInterrupt:
        if not search.generations:
            raise
        with threads() as pool:  # The first was stopped.
            return confirmed(fresh[: len(fresh) // _HURRIED], is_finished=False)


def _budget(budget: object, player: Player, variant: Variant) -> int:
    """The default goes by a player's stated speed and not the clock, so that it repeats."""
    if budget is None:
        speed = speed_of(player, variant)
        return max(min(round(speed * _DEFAULT_SECONDS), _DEFAULT_MOST), LEAST_BUDGET)
    if (games := parse_count(budget, "budget", MAX_BUDGET)) < LEAST_BUDGET:
        raise InputError(f"The budget is from {LEAST_BUDGET:,} games, not {games:,}. Give more.")
    return games


def _worth(
    play: Trial, tuned: Player, space: Space, aim: Objective, games: int, fresh: range
) -> pd.DataFrame:
    """Each parameter's losses. One is unknown if the limits forbid it or the player then fails."""
    players: dict[tuple[str, Any], Player] = {}
    for name, start in space.start.items() if games else ():
        for value in (start, _zero_like(start)):
            with suppress(InputError):
                players[name, value] = tuned(**{name: value})
    deals = fresh[: games // (len(players) + 1)]
    pairs: dict[tuple[str, Any], PairedCounts] = {}
    try:
        pairs.update(zip(players, play([tuned, *players.values()], deals)[1:], strict=True))
    except PlayerError:
        for change, changed in players.items():
            with suppress(PlayerError):
                pairs[change] = play([tuned, changed], deals)[1]

    losses = {key: (x.swapped() if aim.sign > 0 else x).difference(aim) for key, x in pairs.items()}
    table = pd.DataFrame(
        losses.get((name, start), NO_ESTIMATE).columns("loss_if_put_back")
        | losses.get((name, _zero_like(start)), NO_ESTIMATE).columns("loss_at_zero")
        for name, start in space.start.items()
    )
    rows = [(name, start, tuned.parameters[name]) for name, start in space.start.items()]
    # As objects, whole numbers stay whole beside floats.
    values = pd.DataFrame(rows, columns=["parameter", "start", "tuned"], dtype=object)
    return values.astype({"parameter": str}).join(table).assign(deals=len(deals))


def _zero_like(value: Any) -> Any:
    return tuple(map(_zero_like, value)) if isinstance(value, tuple) else type(value)(0)


def _spec(text: str, values: Values) -> str:
    """A player's text with some parameters set, each on the terms that take it."""
    terms, written = PlayerSpec.parse(text).terms, []
    for target, parameters in terms:
        taken = values if len(terms) == 1 else load_player(target).parameters
        own = {name: value for name, value in values.items() if name in taken}
        written.append(target + format_parameters(parameters | own))
    return "+".join(written)
