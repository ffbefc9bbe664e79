"""Hypothesis strategies that many tests share."""

import random

from hypothesis import strategies as st

from golfsim.game.cards import PACK
from golfsim.game.deals.decks import deal
from golfsim.game.definitions import game_of
from golfsim.game.position import Position
from golfsim.game.rules import VARIANTS, Variant

variants = st.sampled_from(VARIANTS)

# Few cards from the whole pack seldom connect, so some positions use only a band of ranks.
_PACKS = (PACK, PACK[:24], PACK[-24:], PACK[:12] + PACK[-12:])


@st.composite
def positions(draw, max_height=5, max_stock=16):
    cards = list(draw(st.sampled_from(_PACKS)))
    draw(st.randoms(use_true_random=True)).shuffle(cards)

    def take(most):
        return tuple(cards.pop() for _ in range(min(draw(st.integers(0, most)), len(cards))))

    foundation, stock = cards.pop(), take(max_stock)
    return Position(tuple(take(max_height) for _ in range(7)), foundation, stock)


def _covering(draw, slots):
    later = (st.sets(st.integers(slot + 1, slots), max_size=3) for slot in range(2, slots))
    return [[2], *(sorted(draw(each)) for each in later), []]


@st.composite
def games(draw):
    """Any game that a file could define."""
    if draw(st.booleans()):
        layout = {"covered_by": _covering(draw, draw(st.integers(2, 34)))}
    else:
        layout = {"columns": draw(st.lists(st.integers(1, 4), min_size=1, max_size=9))}
    pack = {"decks": draw(st.integers(1, 2)), "jokers": draw(st.sampled_from([0, 0, 3]))}
    start = draw(st.sampled_from(["dealt", "ace", "none"]))
    rest = {
        "face_down": draw(st.booleans()),
        "foundation": start,
        "stock": draw(st.integers(0, 15)),
    }
    return game_of({"name": "random"} | layout | pack | rest)


@st.composite
def hidden_games(draw, most_stock=12):
    """Games of face-down slots that all share their machine code with TriPeaks."""
    layout = {"covered_by": _covering(draw, draw(st.integers(16, 24))), "face_down": True}
    return game_of({"name": "random", "stock": draw(st.integers(0, most_stock))} | layout)


@st.composite
def played_into(draw, some_games, variants=variants):
    """A position some random moves into a deal, and its variant."""
    variant = draw(variants).in_game(draw(some_games))
    position = deal(draw(st.integers(1, 10**6)), deck="pysol", game=variant.game)
    chance = random.Random(draw(st.integers()))
    for _ in range(draw(st.integers(0, 40))):
        if legal := position.legal_moves(variant):
            position = position.after(chance.choice(legal), variant)
    return position, variant


@st.composite
def pair_games(draw, most_slots=9, most_stock=6, hidden=False):
    """Games of pairs whose slots overlap anyhow. With under 16, they share their machine code."""
    keys = {
        "covered_by": _covering(draw, draw(st.integers(3, most_slots))),
        "face_down": hidden and draw(st.booleans()),
        "stock": draw(st.integers(0, most_stock)),
        "foundation": draw(st.sampled_from(["dealt", "none"])),
        "passes": draw(st.sampled_from([1, 2, 3, "unlimited"])),
        "goal": draw(st.sampled_from(["all", "tableau"])),
        "cover_pairs": draw(st.booleans()),
    }
    return game_of({"name": "random", "pairs": 13} | keys)


@st.composite
def pair_positions(draw, some_games):
    """Some moves into a deal that is rich in pairs, and its variant."""
    game, chance = draw(some_games), random.Random(draw(st.integers()))
    variant = Variant(draw=draw(st.sampled_from(["any", "stuck"])), game=game)
    rich = [card for card in PACK if card.rank in (1, 12, 2, 11, 13)]
    rest = [card for card in PACK if card not in rich]
    position = Position.from_deal(chance.sample(rich, len(rich)) + rest, game)
    for _ in range(draw(st.sampled_from([0, 0, 1, 3, 8]))):
        if legal := position.legal_moves(variant):
            position = position.after(chance.choice(legal), variant)
    return position, variant
