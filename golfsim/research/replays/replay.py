"""One player's game on one deal, with each move weighed against perfect play."""

from collections.abc import Iterator, Sequence
from numbers import Integral
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from golfsim.deals.deal_list import chosen_deck
from golfsim.deals.decks import Deck
from golfsim.errors import InputError, Notify, warn
from golfsim.game.position import Position
from golfsim.game.rules import Variant, draw_rule_name, end_rule_name
from golfsim.players.loading import load_player
from golfsim.players.player import Player
from golfsim.research.replays.record import Replay, Step
from golfsim.solver.solve import solve

if TYPE_CHECKING:
    from golfsim.analysis.results import Results
    from golfsim.store.run import Run
    from golfsim.store.series import Series

Source: TypeAlias = "str | PathLike[str] | Results"
DEFAULT_PLAYER = "tallest"


def replay(
    deal: int | Position,
    player: str | Player | None = None,
    rules: str | None = None,
    draw: str | None = None,
    *,
    deck: str | None = None,
    seed: int | None = None,
    deals_file: str | PathLike[str] | None = None,
    run: "Source | None" = None,
) -> Replay:
    """Play a numbered deal or a position, and mark each move that cost strokes.

    The defaults are `tallest`, strict rules, draw any, and the golfsim deck with seed 0. `run` is
    results, or their folder: its deck, seed, players and rules then take their place.

    >>> game = replay(10, "tallest", deck="pysol", rules="wrap")
    >>> game.perfect, sum(step.cost for step in game.steps) == game.outcome.strokes
    (Outcome(strokes=0, stock_left=5), True)
    """
    players = [] if player is None else [player]
    ends, draws = ([] if name is None else [name] for name in (rules, draw))
    source, games = _choose(
        deal, players, rules=ends, draw=draws, deck=deck, seed=seed, deals_file=deals_file, run=run
    )
    if len(games) > 1:
        choices = "; ".join(f"{each.name} under {variant}" for each, variant in games)
        raise InputError(f"Name a player, rules and draw rule to choose one of: {choices}.")
    return _play(deal, source, *games[0])


def replay_each(
    deal: int | Position, players: Sequence[str | Player] = (), **choices: Any
) -> list[Replay]:
    """`replay` for every combination of players and rules, or each that a run played.

    >>> [game.variant.rules for game in replay_each(10, rules=["strict", "relaxed"])]
    ['strict', 'wrap']
    """
    source, games = _choose(deal, players, **choices)
    return [_play(deal, source, player, variant) for player, variant in games]


def _choose(
    deal: int | Position,
    players: Sequence[str | Player] = (),
    *,
    rules: Sequence[str] = (),
    draw: Sequence[str] = (),
    deck: str | None = None,
    seed: int | None = None,
    deals_file: str | PathLike[str] | None = None,
    run: "Source | None" = None,
    notify: Notify = warn,
) -> tuple[Deck, list[tuple[Player, Variant]]]:
    """The deck, and who plays under which rules."""
    if not isinstance(deal, Integral | Position):
        raise InputError(f"Give a deal's number, or a position from `read_board`, not {deal!r}.")
    ends = list(dict.fromkeys(map(end_rule_name, rules)))
    draws = list(dict.fromkeys(map(draw_rule_name, draw)))
    if run is None:
        variants = [Variant(end, rule) for end in ends or ["strict"] for rule in draws or ["any"]]
        loaded = [load_player(spec) for spec in players or [DEFAULT_PLAYER]]
        games = [(player, variant) for variant in variants for player in loaded]
        return chosen_deck(deck, seed, deals_file, notify), games
    if (deck, seed, deals_file) != (None, None, None) or isinstance(deal, Position):
        raise InputError("A run has its own deck and seed. Give it with a deal's number alone.")
    # Reading results needs Arrow, which other replays should not wait for.
    from golfsim.store.reloading import stored_deck

    stored, held = _opened(run)
    source = stored_deck(stored)
    source.check_range(deal, 1)
    if not any(deal in deals for series in held for deals in stored.completed(series)):
        notify(f"The run did not play deal {deal}; this is that deal of its deck and seed.")
    return source, list(_games_of_run(stored, held, players, ends, draws, notify))


def _opened(run: Source) -> tuple["Run", Sequence["Series"]]:
    """The stored run, and those of its series that are on offer."""
    from golfsim.store.folder_reader import open_run

    if isinstance(run, str | PathLike):
        stored = open_run(run)
        return stored, stored.series
    first, *others = (run.source(series) for series in run.series)
    if any(other is not first for other in others):
        raise InputError("These results come from several runs. Give one, or `select` from one.")
    return first, run.series


def _games_of_run(
    run: "Run",
    held: Sequence["Series"],
    players: Sequence[str | Player],
    ends: list[str],
    draws: list[str],
    notify: Notify,
) -> Iterator[tuple[Player, Variant]]:
    """A name means the run's own player. Any other is loaded, to try it on the run's deal."""
    from golfsim.players.spec import stored_name
    from golfsim.store.reloading import is_plugin, stored_player

    by_name = {series.player: series for series in held}
    identities = {series.player: series.identity for series in held}
    matching = [
        series
        for series in held
        if (not ends or series.rules in ends) and (not draws or series.draw in draws)
    ]
    for spec in players or dict.fromkeys(series.player for series in matching or held):
        # A plug-in's place means the file as it is now, and not the run's copy.
        is_name = isinstance(spec, str) and (spec in by_name or ":" not in spec)
        name = stored_name(str(spec), identities) if is_name else None
        stored = by_name[name] if name else None
        if stored and name not in run.live_players and is_plugin(run, stored):
            notify(f"Running the code of the plug-in {stored.player!r}, as the run kept it.")
        player = stored_player(run, stored) if stored else _outsider(spec, list(by_name))
        own = [series for series in matching if series.player == player.name]
        if own and not stored and player.identity not in {series.identity for series in own}:
            notify(
                f"This {player.name!r} differs from the run's. Give its name alone for that one."
            )
        variants = (
            Variant(end, rule)
            for series in own or matching or held
            for end in ends or [series.rules]
            for rule in draws or [series.draw]
        )
        yield from ((player, variant) for variant in dict.fromkeys(variants))


def _outsider(spec: str | Player, insiders: list[str]) -> Player:
    try:
        return load_player(spec)
    except InputError as error:
        raise type(error)(f"{error} The run's own players are: {', '.join(insiders)}.") from None


def _play(deal: int | Position, deck: Deck, player: Player, variant: Variant) -> Replay:
    number = None if isinstance(deal, Position) else deal
    start = position = deal if isinstance(deal, Position) else deck.position(deal)
    perfect = best = solve(start, variant.rules, variant.draw)
    steps: list[Step] = []
    for move in player.moves(start, variant, key=deck.player_key(number or 1)):
        after = position.after(move, variant)
        if move == best.moves[0]:
            rest = best._replace(moves=best.moves[1:])
        else:
            rest = solve(after, variant.rules, variant.draw)
        cost = rest.strokes - best.strokes
        better = best.moves[0] if cost else None
        steps.append(Step(len(steps) + 1, position, move, rest.strokes, cost, better))
        position, best = after, rest
    return Replay(
        player.name,
        player.clairvoyant,
        variant,
        start,
        tuple(steps),
        position.outcome,
        perfect.outcome,
        deck=None if number is None else deck,
        deal=None if number is None else int(number),
    )
