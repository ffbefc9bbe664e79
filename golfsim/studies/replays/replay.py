"""One game on one deal, a player's or your own, with each move weighed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike
from typing import Any, Unpack

from golfsim.common.errors import InputError
from golfsim.common.files import user_path
from golfsim.common.notices import Notify, showing_progress, warn
from golfsim.game.cards import UNKNOWN, Card
from golfsim.game.deals.numbers import parse_deal
from golfsim.game.definitions import load_game
from golfsim.game.position import Position, line_of
from golfsim.game.rules import Draws, Rules, Variant, rules_named
from golfsim.game.scoring import WIN, Objective, as_objective
from golfsim.players.learned.player import Learned
from golfsim.players.loading import load_player, ready_player
from golfsim.players.odds.odds import odds_along
from golfsim.players.player import Player
from golfsim.players.spec import stored_name
from golfsim.results.analysis.results import ResultsOrFolders, as_results
from golfsim.results.played import Played, is_played_file
from golfsim.results.store.reloading import stored_deck, stored_player
from golfsim.results.store.series import Series
from golfsim.runner.request import Request, WhichDeck, takes_request
from golfsim.solver.solve import solve
from golfsim.studies.replays.record import YOU, Replay
from golfsim.studies.replays.steps import in_hindsight, steps_of, with_odds
from golfsim.studies.replays.typed_moves import TypedMoves, read_moves

DEFAULT_PLAYER = "tallest"


@takes_request
def replay(
    deal: int | str | PathLike[str] | Position,
    player: str | Player | None = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    run: "ResultsOrFolders | None" = None,
    moves: TypedMoves | None = None,
    fair: bool = False,
    objective: str | Objective = "win",
    weights: str | PathLike[str] | Player | None = None,
    run_plugins: bool = False,
    **asked: Unpack[WhichDeck],
) -> Replay:
    """Play a numbered deal or a position, and mark each move that cost strokes in hindsight.

    `deal` may also be the `file` of a game in your `history`. The defaults are `tallest`, the
    game's own rules, and the golfsim deck with seed 0. `run` is results, or their folder: its game,
    deck, seed, players and rules then take their place. A plug-in that it keeps, and that you have
    never run, needs `run_plugins`.
    `moves` stands in for a player: text like "3 5 d 7H" or its file, where columns count from 1,
    or a list like that of `solve`, where they count from 0. `fair` also weighs each move by the
    chance of a win from what could be seen, and needs no card that the game never turned up. In a
    game that `expert` has not learned, give it `weights` from `train`: their file, or their player.
    With `objective="strokes"`, moves are weighed by the strokes expected, and `expert` or `master`
    plays for those, unless it is a run's.

    >>> game = replay(10, "tallest", deck="pysol", rules="wrap")
    >>> game.perfect, sum(step.cost for step in game.steps) == game.outcome.strokes
    (Outcome(strokes=0, stock_left=5), True)
    >>> board = Position.from_ranks([[5], [6, 5], [], [], [], [], []], 4, [13])
    >>> replay(board, moves="1 d", fair=True).fair
    SkillAndLuck(start=1.0, skill=-1.0, luck=0.0, result=0.0)
    """
    [game] = replay_each(
        deal, [] if player is None else [player], rules=rules, draw=draw, run=run, moves=moves,
        fair=fair, objective=objective, weights=weights, run_plugins=run_plugins, only_one=True,
        **asked,
    )  # fmt: skip
    return game


def replay_each(
    deal: Any,
    players: Sequence[str | Player] = (),
    *,
    run: "ResultsOrFolders | None" = None,
    moves: TypedMoves | None = None,
    fair: bool = False,
    objective: str | Objective = WIN,
    weights: str | PathLike[str] | Player | None = None,
    run_plugins: bool = False,
    only_one: bool = False,
    notify: Notify = warn,
    show_progress: bool = False,
    **asked: Any,
) -> list[Replay]:
    """`replay` for every combination of players and rules, or each that a run played.

    >>> [game.variant.rules for game in replay_each(10, rules=["strict", "relaxed"])]
    ['strict', 'wrap']
    """
    aim, judge = as_objective(objective), None
    if weights is not None:
        judge = _trained(load_player(weights if isinstance(weights, Player) else str(weights)))
        if not (judge and fair):
            raise InputError("--weights takes a file from `golfsim train`, and goes with --fair.")
    if is_played_file(deal):
        played = Played.read(user_path(str(deal)))
        deal, own_moves = played.as_typed()
        moves = moves if players or moves else own_moves
        asked |= {key: asked.get(key) or getattr(played, key) for key in ("rules", "draw")}
    if players and moves is not None:
        raise InputError("Give a player or your own moves, not both.")
    stored = None if run is None else _Run(run, asked.get("rules"), asked.get("draw"), notify)
    request = _request(deal, stored, notify, asked)
    start = deal if isinstance(deal, Position) else request.position
    deck, number = (None, None) if start is deal else (request.deck, request.number)

    entrants: list[tuple[Player | TypedMoves, Variant]]
    if stored and moves is None:
        entrants = list(stored.entrants(players, run_plugins, aim))
    else:
        loaded = (load_player(spec, objective=aim) for spec in players or [DEFAULT_PLAYER])
        movers: list[Player | TypedMoves] = list(loaded) if moves is None else [moves]
        entrants = [(mover, variant) for variant in request.variants for mover in movers]
    if only_one and entrants[1:]:
        listed = "; ".join(f"{_who(mover)[0]} under {variant}" for mover, variant in entrants)
        raise InputError(f"Name a player, rules and draw rule to choose one of: {listed}.")

    games = []
    for mover, variant in entrants:
        if not isinstance(mover, Player):
            opening, made = read_moves(mover, start, variant, notify)
        elif _is_open(start):
            opening, key = start, request.deck.player_key(request.number)
            made = ready_player(mover, variant).moves(start, variant, key)
        else:
            raise InputError(
                "A player's game needs every card and the order of the stock. Fill them in, or "
                "give your own game with --moves and --fair."
            )
        line = line_of(opening, made, variant)
        steps, outcome = steps_of(line, made), line[-1].outcome
        game = Replay(*_who(mover), variant, opening, steps, outcome, None, deck, number, aim)
        games.append((game, judge or _trained(mover)))
    # Weighing is slow, so any fault in the moves was found first.
    return [_weighed(game, fair, its_judge, show_progress) for game, its_judge in games]


def _who(mover: object) -> tuple[str, bool]:
    """A name, and whether it is a clairvoyant player's."""
    return (mover.name, mover.clairvoyant) if isinstance(mover, Player) else (YOU, False)


def _request(deal: Any, stored: "_Run | None", notify: Notify, asked: dict[str, Any]) -> Request:
    is_number = isinstance(deal, str) and re.match(r"\s*(#|ms)*\d[^.]*$", deal, re.IGNORECASE)
    if not (is_number or isinstance(deal, Integral | Position)):
        raise InputError(f"Give a deal's number, or a position from `read_board`, not {deal!r}.")
    given = {key for key, value in asked.items() if value is not None}
    if stored:
        if given & {"deck", "seed", "deals_file"} or isinstance(deal, Position):
            raise InputError("A run has its own deck and seed. Give it with a deal's number alone.")
        request = stored.request(deal)
    elif isinstance(deal, Position):
        if given & {"deck", "deals_file"}:
            raise InputError("A position has its own cards. Leave out the deck or list of deals.")
        own: dict[str, Any] = asked | {"game": deal.game}
        request = Request.of(**own)
    else:
        request = Request.of_one(deal, notify, **asked)
    if "game" in given and (game := load_game(asked["game"])) != request.deck.game:
        raise InputError(f"These cards are of {request.deck.game}, not {game}. Leave the game out.")
    return request


def _is_open(position: Position) -> bool:
    return position.stock_order_known and Card(UNKNOWN) not in position.cards


def _trained(player: object) -> Player | None:
    return player if isinstance(player, Learned) and player.trained else None


def _weighed(game: Replay, fair: bool, judge: Player | None, show_progress: bool) -> Replay:
    variant = game.variant
    if _is_open(game.position):
        best = solve(game.position, variant)
        steps = tuple(in_hindsight(game.steps, variant, best))
        game = replace(game, steps=steps, perfect=best.outcome)
    elif not fair:
        raise InputError(
            "Hindsight needs every card and the order of the stock, and some were never seen. To "
            "judge each move by what could be seen, add --fair."
        )
    if not fair:
        return game
    line = [*(step.position for step in game.steps), game.last_position]
    with showing_progress(show_progress) as report:
        odds = odds_along(
            line, variant, objective=game.objective, player=judge, ceiling=False,
            progress=lambda done: report(done, f"Finding the odds under {variant}: {done:.0%}"),
        )  # fmt: skip
    return replace(game, steps=tuple(with_odds(game.steps, odds)))


class _Run:
    """A run's series, narrowed by any end and draw rules that are asked for."""

    def __init__(self, run: ResultsOrFolders, rules: Rules, draw: Draws, notify: Notify) -> None:
        self.notify, (self.ends, self.draws) = notify, rules_named(rules, draw)
        results = as_results(run)
        self.store, self.held = results.source(results.series[0]), results.series
        if any(results.source(series) is not self.store for series in self.held):
            raise InputError("These results are of several runs. Give one, or `select` from one.")
        self.matching = [
            series
            for series in self.held
            if (not self.ends or series.rules in self.ends)
            and (not self.draws or series.draw in self.draws)
        ]

    def request(self, typed: object) -> Request:
        """For one of the deals of the run's deck."""
        deck = stored_deck(self.store)
        name, number = parse_deal(typed, deck.name)
        if name != deck.name:
            raise InputError(f"{typed} is not a deal of the run's deck. Leave out --run.")
        ordinal = number
        deck.check_numbers(range(number, number + 1))
        if deck.own_numbers:
            ordinal = deck.numbers(1, deck.last_deal).tolist().index(number) + 1
        if not any(ordinal in deals for each in self.held for deals in self.store.completed(each)):
            self.notify(
                f"The run did not play deal {number}; this is that deal of its deck and seed."
            )
        return Request(deck, self._variants(), [range(number, number + 1)])

    def entrants(
        self, players: Sequence[str | Player], run_plugins: bool, aim: Objective
    ) -> Iterator[tuple[Player, Variant]]:
        """A name means the run's own player. Any other is loaded, to try it on the run's deal."""
        usual = dict.fromkeys(each.player for each in self.matching or self.held)
        for spec in self._rejoined(players) or usual:
            if stored := self._series_named(spec):
                player = stored_player(self.store, stored, run_plugins)
            else:
                player = self._outsider(spec, aim)
            own = [series for series in self.matching if series.player == player.name]
            if own and not stored and all(player.identity != series.identity for series in own):
                self.notify(
                    f"This {player.name!r} differs from the run's. For that one, give its name."
                )
            yield from ((player, variant) for variant in self._variants(own))

    def _variants(self, own: Sequence[Series] = ()) -> list[Variant]:
        """Those asked for, completed from a player's `own` series, or else from the run's."""
        variants = (
            Variant(end, rule, self.store.game)
            for series in own or self.matching or self.held
            for end in self.ends or [series.rules]
            for rule in self.draws or [series.draw]
        )
        return list(dict.fromkeys(variants))

    def _rejoined(self, players: Sequence[str | Player]) -> list[str | Player]:
        """A label may have commas, at which the command line has split it."""
        for end in range(len(players), 1, -1):
            if series := self._series_named(", ".join(map(str, players[:end]))):
                return [series.player, *self._rejoined(players[end:])]
        return [players[0], *self._rejoined(players[1:])] if players else []

    def _series_named(self, spec: str | Player) -> Series | None:
        by_name = {series.player: series for series in self.held}
        # A plug-in's place means the file as it is now, and not the run's copy.
        if not isinstance(spec, str) or (spec not in by_name and ":" in spec):
            return None
        name = stored_name(spec, {name: series.identity for name, series in by_name.items()})
        return by_name[name] if name else None

    def _outsider(self, spec: str | Player, aim: Objective) -> Player:
        try:
            return load_player(spec, objective=aim)
        except InputError as error:
            names = ", ".join(dict.fromkeys(series.player for series in self.held))
            raise type(error)(f"{error} The run's own players are: {names}.") from None
