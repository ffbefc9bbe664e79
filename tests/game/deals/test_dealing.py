import hashlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from golfsim import InputError, deal
from golfsim.game.deals.decks import MAX_DEAL, MAX_SEED, Deck
from golfsim.game.deals.plain_shuffles import philox, plain_digits, plain_shuffle, random_words
from golfsim.game.games import GAMES, GOLF, Game
from tests.helpers import DATA


def test_the_twin_generator_gives_random123s_known_answers():
    assert philox((0, 0, 0, 0), (0, 0)) == (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8)
    assert philox((0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344), (0xA4093822, 0x299F31D0)) == (
        0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1,
    )  # fmt: skip


@given(st.integers(0, MAX_SEED), st.integers(1, MAX_DEAL - 40), st.integers(1, 40))
def test_the_kernel_deals_as_its_twin_does_from_any_start(seed, first, count):
    deck = Deck(seed=seed)
    rows = np.array([plain_shuffle(seed, first + index) for index in range(count)])
    assert (deck.rows(first, count) == rows).all()
    assert (deck.block(first, count).ranks == rows // 4 + 1).all()
    assert deck.player_key(first) == random_words(seed, first, 2**32 - 1)[0]
    assert deck.block(first, count).keys[count - 1] == deck.player_key(first + count - 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("decks", "jokers", "digest"),
    [(1, 1, "c31bc7e9"), (1, 2, "d4a64b15"), (2, 0, "72b5b862"), (2, 4, "56620a32")],
)
def test_other_packs_are_dealt_as_their_twin_deals_them_and_never_change(decks, jokers, digest):
    game = Game("mine", GOLF.layout, 5, decks, jokers)
    rows = [plain_shuffle(7, number, game) for number in range(5, 400)]
    assert hashlib.sha256(b"".join(map(bytes, rows))).hexdigest()[:8] == digest
    deck = Deck(seed=7, game=game)
    assert deck.rows(5, len(rows)).tolist() == rows
    assert deck.block(5, len(rows)).ranks.tolist() == [[game.pack[i].rank for i in r] for r in rows]


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES.values(), ids=str)
def test_one_deal_alone_is_the_kernels_deal(game):
    deck, first = Deck(seed=2**40 + 3, game=game), 2**33
    alone = [deck.rows(first + index, 1)[0].tolist() for index in range(50)]
    assert deck.rows(first, 50).tolist() == alone


def test_the_ace_of_spades_changes_places_with_the_foundations_card():
    for number, row in enumerate(Deck(game=GAMES["black-hole"]).rows(1, 100).tolist(), 1):
        cards = plain_shuffle(0, number)
        cards[cards.index(3)], cards[51] = cards[51], 3
        assert row == cards


def test_a_biased_draw_is_made_again_without_disturbing_its_neighbours():
    redrawn = next(n for n in range(1, 20_000) if plain_digits(0, n, attempt=0, size=52) is None)
    numbers = range(redrawn - 3, redrawn + 4)
    assert Deck().rows(numbers[0], len(numbers)).tolist() == [plain_shuffle(0, n) for n in numbers]


def test_the_cards_of_a_seed_and_deal_number_never_change():
    assert " ".join(map(str, deal(1).cards[:8])) == "4S QD 5D 8H AH 9D 9H 8C"
    cards = (
        Deck(seed=7).rows(1, 10_000).tobytes()
        + Deck(seed=7).block(1, 64).keys.astype("<u4").tobytes()
    )
    assert hashlib.sha256(cards).hexdigest()[:16] == "a8cda4e29242f9c2"


def uniformity(first, second):
    """The p-value of the hypothesis that two cards are a uniform pair of different cards."""
    counts = np.bincount(first.astype(int) * 52 + second, minlength=52 * 52).reshape(52, 52)
    return stats.chisquare(counts[~np.eye(52, dtype=bool)]).pvalue


def test_every_card_is_equally_likely_in_every_place_and_beside_every_other():
    rows = Deck(seed=3).rows(1, 300_000)
    by_place = [stats.chisquare(np.bincount(place, minlength=52)).pvalue for place in rows.T]
    # Places 12 apart take their digits from one random word.
    by_pair = [uniformity(rows[:, i], rows[:, i + gap]) for gap in (1, 12) for i in range(52 - gap)]
    for p_values in (by_place, by_pair):
        assert min(p_values) > 0.001 / len(p_values)
        assert stats.kstest(p_values, "uniform").pvalue > 0.001


@pytest.mark.parametrize(("seed", "first"), [(1, 1), (0, 2), (2**32, 1), (0, 2**32 + 1)])
def test_neighbouring_seeds_and_deals_are_unrelated(seed, first):
    ours, theirs = Deck().rows(1, 100_000), Deck(seed=seed).rows(first, 100_000)
    for place in (0, 25, 51):
        counts = np.bincount(ours[:, place].astype(int) * 52 + theirs[:, place], minlength=52 * 52)
        assert stats.chisquare(counts).pvalue > 1e-4


def test_pysol_deals_match_the_reference():
    lines = (DATA / "pysol-numbered-deals.txt").read_text().splitlines()
    assert len(lines) == 20
    for number, *cards in map(str.split, lines):
        assert list(map(str, deal(int(number), deck="pysol").cards)) == cards


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"number": 0}, "There is no deal 0"),
        ({"number": 1.5}, "There is no deal 1.5"),
        ({"number": 1, "seed": -1}, "seed is a whole number"),
        ({"number": 1, "deck": "pysoll"}, "Did you mean 'pysol'"),
    ],
)
def test_a_deal_that_does_not_exist_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        deal(**arguments)
