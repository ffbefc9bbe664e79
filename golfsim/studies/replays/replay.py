"""One game on one deal, a player's or your own, with each move weighed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from os import PathLike
from typing import TYPE_CHECKING, Any, Self, TypeAlias, Unpack

from golfsim.common.errors import InputError
from golfsim.common.files import user_path
from golfsim.common.notices import Notify, showing_progress, warn
from golfsim.game.cards import UNKNOWN, Card
from golfsim.game.deals.decks import Deck
from golfsim.game.deals.numbers import parse_deal
from golfsim.game.definitions import GameSpec, load_game
from golfsim.game.games import Game
from golfsim.game.position import Position, line_of
from golfsim.game.rules import Draws, Rules, Variant, rules_named
from golfsim.game.scoring import WIN, Objective, as_objective
from golfsim.players.learned.player import Learned
from golfsim.players.loading import load_player, ready_player
from golfsim.players.odds.odds import odds_along
from golfsim.players.player import Player
from golfsim.players.spec import stored_name
from golfsim.results.played import Played, is_played_file
from golfsim.results.store.folder import open_folder
from golfsim.results.store.reloading import stored_deck, stored_player
from golfsim.results.store.series import Series
from golfsim.results.store.store import Store
from golfsim.runner.request import Request, WhichDeck, takes_request
from golfsim.solver.solve import solve
from golfsim.studies.replays.record import YOU, Replay
from golfsim.studies.replays.steps import in_hindsight, steps_of, with_odds
from golfsim.studies.replays.typed_moves import TypedMoves, read_moves

if TYPE_CHECKING:
    from golfsim.results.analysis.results import Results

Source: TypeAlias = "str | PathLike[str] | Results"
DEFAULT_PLAYER = "tallest"


@dataclass(frozen=True)
class _Playout:
    """A game to replay. It has a player or typed moves, and a deck unless it is a board's."""

    start: Position
    deck: Deck | None
    number: int | None
    variant: Variant
    player: Player | None
    typed: list[int]
    objective: Objective
    key: int = 0  # Of the player's random stream.

    @property
    def name(self) -> str:
        return self.player.name if self.player else YOU


@takes_request
def replay(
    deal: int | str | PathLike[str] | Position,
    player: str | Player | None = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    run: "Source | None" = None,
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
    players = [] if player is None else [player]
    found = _playouts(
        deal, players, rules=rules, draw=draw, run=run, moves=moves, fair=fair,
        objective=objective, run_plugins=run_plugins, **asked,
    )  # fmt: skip
    playouts = list(found)
    if len(playouts) > 1:
        listed = "; ".join(f"{each.name} under {each.variant}" for each in playouts)
        raise InputError(f"Name a player, rules and draw rule to choose one of: {listed}.")
    return _play(playouts[0], fair, weights)


def replay_each(
    deal: int | str | Position,
    players: Sequence[str | Player] = (),
    *,
    fair: bool = False,
    weights: str | None = None,
    show_progress: bool = False,
    **choices: Any,
) -> list[Replay]:
    """`replay` for every combination of players and rules, or each that a run played.

    >>> [game.variant.rules for game in replay_each(10, rules=["strict", "relaxed"])]
    ['strict', 'wrap']
    """
    playouts = list(_playouts(deal, players, fair=fair, **choices))
    return [_play(each, fair, weights, show_progress) for each in playouts]


def _playouts(
    deal: Any,
    players: Sequence[str | Player],
    *,
    run: "Source | None" = None,
    moves: TypedMoves | None = None,
    fair: bool = False,
    objective: str | Objective = WIN,
    notify: Notify = warn,
    run_plugins: bool = False,
    **asked: Any,
) -> Iterator[_Playout]:
    """Who plays which deal under which rules."""
    aim = as_objective(objective)
    if is_played_file(deal):
        played = Played.read(user_path(str(deal)))
        deal, own_moves = played.as_typed()
        moves = moves if players or moves else own_moves
        asked |= {key: asked.get(key) or getattr(played, key) for key in ("rules", "draw")}
    _check_deal(deal)
    if players and moves is not None:
        raise InputError("Give a player or your own moves, not both.")
    stored, given = None, {key for key, value in asked.items() if value is not None}
    if run is not None:
        if given & {"deck", "seed", "deals_file"} or isinstance(deal, Position):
            raise InputError("A run has its own deck and seed. Give it with a deal's number alone.")
        stored = RunChoice.open(run, asked.get("rules"), asked.get("draw"))
        source, number = stored.deal(deal, notify)
        request = Request(source, stored.variants(), [range(number, number + 1)])
    elif isinstance(deal, Position):
        if given & {"deck", "deals_file"}:
            raise InputError("A position has its own cards. Leave out the deck or list of deals.")
        own: dict[str, Any] = asked | {"game": deal.game}
        request = Request.of(**own)
    else:
        request = Request.of_one(deal, notify, **asked)
    start = deal if isinstance(deal, Position) else request.position
    deck, own_number = (None, None) if start is deal else (request.deck, request.number)
    _check_game(start.game, asked.get("game"))

    if moves is not None:
        for variant in request.variants:
            filled, typed = read_moves(moves, start, variant, notify)
            if not fair and not _is_open(filled):
                raise InputError(
                    "Hindsight needs every card and the order of the stock, and some were never "
                    "seen. To judge each move by what could be seen, add --fair."
                )
            yield _Playout(filled, deck, own_number, variant, None, typed, aim)
        return
    if stored:
        entrants = list(stored.players(players, notify, run_plugins, aim))
    else:
        loaded = [load_player(spec, objective=aim) for spec in players or [DEFAULT_PLAYER]]
        entrants = [(player, variant) for variant in request.variants for player in loaded]
    if not _is_open(start):
        raise InputError(
            "A player's game needs every card and the order of the stock. Fill them in, or give "
            "your own game with --moves and --fair."
        )
    key = request.deck.player_key(request.number)
    for player, variant in entrants:
        ready = ready_player(player, variant)
        yield _Playout(start, deck, own_number, variant, ready, [], aim, key)


def _check_deal(deal: object) -> None:
    is_number = isinstance(deal, str) and re.match(r"\s*(#|ms)*\d[^.]*$", deal, re.IGNORECASE)
    if not (is_number or isinstance(deal, Integral | Position)):
        raise InputError(f"Give a deal's number, or a position from `read_board`, not {deal!r}.")


def _check_game(game: Game, asked: GameSpec) -> None:
    if asked is not None and load_game(asked) != game:
        raise InputError(f"These cards are of {game}, not {load_game(asked)}. Leave the game out.")


def _is_open(position: Position) -> bool:
    return position.stock_order_known and Card(UNKNOWN) not in position.cards


def _trained(player: Player | None) -> Player | None:
    return player if isinstance(player, Learned) and player.trained else None


def _play(
    playout: _Playout,
    fair: bool,
    weights: str | PathLike[str] | Player | None,
    show_progress: bool = False,
) -> Replay:
    start, variant, player = playout.start, playout.variant, playout.player
    judge, aim = _trained(player), playout.objective
    if weights is not None:
        judge = _trained(load_player(weights if isinstance(weights, Player) else str(weights)))
        if not (judge and fair):
            raise InputError("--weights takes a file from `golfsim train`, and goes with --fair.")
    perfect = solve(start, variant) if not fair or _is_open(start) else None
    moves = player.moves(start, variant, key=playout.key) if player else playout.typed
    line = line_of(start, moves, variant)
    steps = steps_of(line, moves)
    if perfect:
        steps = list(in_hindsight(steps, variant, perfect))
    if fair:
        with showing_progress(show_progress) as report:
            odds = odds_along(
                line, variant, objective=aim, player=judge, ceiling=False,
                progress=lambda done: report(done, f"Finding the odds under {variant}: {done:.0%}"),
            )  # fmt: skip
        steps = list(with_odds(steps, odds))
    return Replay(
        playout.name,
        bool(player and player.clairvoyant),
        variant,
        start,
        tuple(steps),
        line[-1].outcome,
        perfect and perfect.outcome,
        playout.deck,
        playout.number,
        aim,
    )


@dataclass(frozen=True)
class RunChoice:
    """A run, the series that are on offer, and the end and draw rules asked for, if any."""

    store: Store
    held: Sequence[Series]
    ends: Sequence[str]
    draws: Sequence[str]

    @classmethod
    def open(cls, source: "str | PathLike[str] | Results", rules: Rules, draw: Draws) -> Self:
        ends, draws = rules_named(rules, draw)
        if isinstance(source, str | PathLike):
            store = open_folder(source)
            return cls(store, store.series, ends, draws)
        first, *others = (source.source(series) for series in source.series)
        if any(other is not first for other in others):
            raise InputError(
                "These results come from several runs. Give one, or `select` from one."
            )
        return cls(first, source.series, ends, draws)

    def deal(self, typed: object, notify: Notify) -> tuple[Deck, int]:
        """The run's deck, and the number of one of its deals."""
        deck = stored_deck(self.store)
        name, number = parse_deal(typed, deck.name)
        if name != deck.name:
            raise InputError(f"{typed} is not a deal of the run's deck. Leave out --run.")
        ordinal = number
        deck.check_numbers(range(number, number + 1))
        if deck.own_numbers:
            ordinal = deck.numbers(1, deck.last_deal).tolist().index(number) + 1
        if not any(ordinal in deals for each in self.held for deals in self.store.completed(each)):
            notify(f"The run did not play deal {number}; this is that deal of its deck and seed.")
        return deck, number

    @property
    def matching(self) -> list[Series]:
        return [
            series
            for series in self.held
            if (not self.ends or series.rules in self.ends)
            and (not self.draws or series.draw in self.draws)
        ]

    def variants(self, own: Sequence[Series] = ()) -> list[Variant]:
        """Those asked for, completed from a player's `own` series, or else from the run's."""
        variants = (
            Variant(end, rule, self.store.game)
            for series in own or self.matching or self.held
            for end in self.ends or [series.rules]
            for rule in self.draws or [series.draw]
        )
        return list(dict.fromkeys(variants))

    def players(
        self,
        players: Sequence[str | Player],
        notify: Notify,
        run_plugins: bool,
        objective: Objective = WIN,
    ) -> Iterator[tuple[Player, Variant]]:
        """A name means the run's own player. Any other is loaded, to try it on the run's deal."""
        specs = self._rejoined(players) or list(
            dict.fromkeys(each.player for each in self.matching or self.held)
        )
        chosen = [self._series_named(spec) for spec in specs]
        for spec, stored in zip(specs, chosen, strict=True):
            player = (
                stored_player(self.store, stored, run_plugins)
                if stored
                else self._outsider(spec, objective)
            )
            own = [series for series in self.matching if series.player == player.name]
            identities = {series.identity for series in own}
            if own and not stored and player.identity not in identities:
                notify(f"This {player.name!r} differs from the run's. For that one, give its name.")
            yield from ((player, variant) for variant in self.variants(own))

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

    def _outsider(self, spec: str | Player, objective: Objective) -> Player:
        try:
            return load_player(spec, objective=objective)
        except InputError as error:
            names = ", ".join(dict.fromkeys(series.player for series in self.held))
            raise type(error)(f"{error} The run's own players are: {names}.") from None
