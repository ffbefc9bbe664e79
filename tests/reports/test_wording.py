from hypothesis import given
from hypothesis import strategies as st

from golfsim import Estimate
from golfsim.reports.wording import plus_minus_text, printable


@given(st.floats(-100, 100), st.floats(1e-6, 0.9))
def test_a_printed_value_is_within_a_small_part_of_its_interval(value, reach):
    shown, margin = plus_minus_text(Estimate(value, value - reach, value + reach)).split(" ±")
    assert abs(float(shown) - value) <= reach / 7
    assert 1 <= len(margin.lstrip("0.")) <= 2


def test_control_characters_are_spelt_out():
    assert printable("a\x1b[2J\n") == "a\\x1b[2J\\n"
