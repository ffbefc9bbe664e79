from hypothesis import given
from hypothesis import strategies as st

from golfsim import Estimate
from golfsim.common.numbers import brief_text, estimate_parts, rough_text
from golfsim.common.text import printable


@given(st.floats(-100, 100), st.floats(1e-6, 0.9))
def test_no_digit_is_finer_than_the_interval_and_no_margin_is_understated(value, reach):
    estimate = Estimate(value, value - reach, value + reach)
    assert 10.0 ** -len(estimate_parts(estimate)[0].partition(".")[2]) >= reach / 20.01
    assert float(brief_text(estimate).partition("±")[2]) >= reach * (1 - 1e-5)


@given(st.floats(1e-9, 1 - 1e-9), st.floats(1e-9, 0.5))
def test_a_rate_between_none_and_all_prints_as_neither(rate, reach):
    text = rough_text(Estimate(rate, rate - reach, rate + reach))
    assert 0 < float(text.strip("<>%")) < 100


def test_control_characters_are_spelt_out():
    assert printable("a\x1b[2J\n") == "a\\x1b[2J\\n"


def test_a_loss_that_is_surely_a_gain_keeps_its_sign():
    assert brief_text(Estimate(-0.0007, -0.0011, -0.0003), percent=True) == "-0.07% ±0.04"
    assert brief_text(Estimate(0, 0, 1e-6), percent=True) == "<0.001%"


def test_a_loss_that_rounds_to_nothing_is_not_shown_as_a_gain():
    loss = Estimate(-0.002, -0.03, 0.024)
    assert estimate_parts(loss, percent=True, signed=True) == ["0%", "-3 to +2"]
    assert brief_text(loss, percent=True, signed=True) == "0% ±3"
