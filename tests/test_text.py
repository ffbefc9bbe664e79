import pytest
from hypothesis import given
from hypothesis import strategies as st

from golfsim import InputError
from golfsim.text import decode, parse_count, read_text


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


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_as_it_gets_saved(encoding, line_end):
    assert decode(f"café{line_end}two".encode(encoding), "x") == "café\ntwo"


def test_binary_missing_and_oversized_files_are_named(tmp_path):
    path = tmp_path / "file"
    with pytest.raises(InputError, match="Cannot read the board file"):
        read_text(path, "board file", 100)
    path.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    with pytest.raises(InputError, match="not a text file"):
        read_text(path, "board file", 100)
    with pytest.raises(InputError, match="too large"):
        read_text(path, "board file", 10)
