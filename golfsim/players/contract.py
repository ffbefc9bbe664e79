"""The contract that every player must keep. The built-ins pass it; point it at your own."""

import random
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from golfsim.common.errors import InputError, PlayerError
from golfsim.common.text import parse_count
from golfsim.game.deals.decks import Deck
from golfsim.game.definitions import GameSpec, load_game
from golfsim.game.position import Position, line_of
from golfsim.game.rule_tables import is_large
from golfsim.game.rules import VARIANTS, Variant
from golfsim.players.loading import load_player
from golfsim.players.player import Player

MAX_DEALS = 100_000
_ENDGAME_STOCK = 6
_RESHUFFLES = 3  # In each game.


def check_player(
    player: str | Player,
    deals: int = 10,
    variants: Iterable[Variant] = VARIANTS,
    game: GameSpec = None,
) -> list[str]:
    """Raise `PlayerError` unless a player keeps the contract; return what was checked.

    Its moves are legal; the same seed gives the same game; compiled, it plays as it does in plain
    Python; and, unless it is clairvoyant, reshuffling the unseen cards never changes its next move.
    With a `game`, the rules of each variant are tried on that game.

    >>> check_player("tallest", deals=2)[0]
    'tallest keeps the contract on 2 deals under dead-ends rules, draw any (vector path).'
    """
    player, deals = load_player(player), parse_count(deals, "number of deals")
    if deals > MAX_DEALS:
        raise InputError(f"The contract runs in plain Python: check at most {MAX_DEALS:,} deals.")
    if game is not None:
        chosen = load_game(game)
        player.check(Variant(game=chosen))
        ends = ((None if chosen.pairs else each.rules, each.draw) for each in variants)
        variants = [Variant(rules, draw, chosen) for rules, draw in dict.fromkeys(ends)]
    player.refresh()
    report = []
    for variant in variants:
        try:
            player.check(variant)
        except InputError as reason:
            report.append(f"Skipped {variant}. {reason}")
            continue
        _check_games(player, variant, deals)
        how = f"under {variant} ({player.engine(variant).path} path)"
        report.append(f"{player.name} keeps the contract on {deals:,} deals {how}.")
    return report


def reshuffled(position: Position, shuffler: random.Random) -> Position:
    """A position that looks the same, with its unseen cards dealt again among their places."""
    cards = iter(shuffler.sample(position.unseen, len(position.unseen)))
    columns = tuple(
        (*islice(cards, position.face_down(place)), *column[position.face_down(place) :])
        for place, column in enumerate(position.columns)
    )
    seen = position.stock[: position.stock_seen]
    stock = (*seen, *islice(cards, len(position.stock) - len(seen)))
    return replace(position, columns=columns, stock=stock, set_aside=tuple(cards))


def _check_games(player: Player, variant: Variant, deals: int) -> None:
    deck, shuffler = Deck(seed=1, game=variant.game), random.Random(1)
    outcomes = []
    for number in range(1, deals + 1):
        start, key = deck.position(number), deck.player_key(number)
        if not player.kind.is_counted:  # Exact odds take seconds a move on a whole deal.
            start = replace(start, stock=start.stock[:_ENDGAME_STOCK])
        where = f"on deal {number} of seed {deck.seed} under {variant}"
        moves = player.moves(start, variant, key)
        positions = _positions(player, start, moves, variant, where)
        outcomes.append(positions[-1].outcome)
        if player.moves(start, variant, key) != moves:
            raise _broken(player, f"plays two different games {where}")
        if not player.clairvoyant and start.unseen:
            steps = list(zip(positions, moves, strict=False))
            for position, move in shuffler.sample(steps, min(len(steps), _RESHUFFLES)):
                if is_large(variant.game):  # Halfway through a run, it may find a better one.
                    move, _ = next(player.steps(position, variant, key))
                if next(player.steps(reshuffled(position, shuffler), variant, key))[0] != move:
                    only_stock = position.unseen == position.stock
                    what = "the stock is" if only_stock else "the unseen cards are"
                    raise _broken(player, f"changes its move when {what} reordered {where}")
    if player.kind.is_counted:
        expected = outcomes if player.kind.has_scores else [[each.won] for each in outcomes]
        engine = player.engine(variant)
        together = np.transpose(engine.play(deck.block(1, deals)))
        last_alone = np.transpose(engine.play(deck.block(deals, 1)))
        if not np.array_equal(together, expected) or not np.array_equal(last_alone, expected[-1:]):
            raise _broken(player, f"plays differently in a run than move by move under {variant}")


def _positions(
    player: Player, start: Position, moves: list[int], variant: Variant, where: str
) -> list[Position]:
    try:
        positions = line_of(start, moves, variant)
    except InputError:
        raise _broken(player, f"makes an illegal move {where}") from None
    if positions[-1].legal_moves(variant):
        raise _broken(player, f"stops before the game is over {where}")
    return positions


def _broken(player: Player, fault: str) -> PlayerError:
    return PlayerError(
        f"The player {player.name!r} {fault}. A player must be a pure function of what it sees: "
        "keep no state between moves, and take chance only from random()."
    )
