"""Hypothesis strategies that many tests share."""

from hypothesis import strategies as st

from golfsim.game.cards import PACK
from golfsim.game.position import Position
from golfsim.game.rules import COLUMN_HEIGHT, COLUMNS, STOCK_SIZE, VARIANTS

variants = st.sampled_from(VARIANTS)

# Few cards from the whole pack seldom connect, so some positions use only a band of ranks.
_PACKS = (PACK, PACK[:24], PACK[-24:], PACK[:12] + PACK[-12:])


@st.composite
def positions(draw, max_height=COLUMN_HEIGHT, max_stock=STOCK_SIZE):
    cards = list(draw(st.sampled_from(_PACKS)))
    draw(st.randoms(use_true_random=True)).shuffle(cards)

    def take(most):
        return tuple(cards.pop() for _ in range(min(draw(st.integers(0, most)), len(cards))))

    foundation, stock = cards.pop(), take(max_stock)
    return Position(tuple(take(max_height) for _ in range(COLUMNS)), foundation, stock)
