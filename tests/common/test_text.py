import pytest
from hypothesis import given
from hypothesis import strategies as st

from golfsim import InputError
from golfsim.common.text import parse_count


@pytest.mark.parametrize(
    "text",
    ["10M", "10m", "1e7", "1E+7", "10,000,000", "10_000_000", "10 000 000", "10000k", "0.01B", 1e7],
)
def test_counts_as_people_type_them(text):
    assert parse_count(text) == 10_000_000


@pytest.mark.parametrize(
    "text", ["", "ten", "0", "-5", "1.5", "1,5M", "10.000", "1e999", "nan", "1,00", True, 0, None]
)
def test_a_bad_or_ambiguous_count_is_refused(text):
    with pytest.raises(InputError, match="Write it like"):
        parse_count(text)


@given(st.integers(1, 10**18))
def test_any_count_reads_back(count):
    assert parse_count(str(count)) == parse_count(f"{count:,}") == count
