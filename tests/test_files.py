import pytest

from golfsim import InputError
from golfsim.files import decode, read_text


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


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_into_a_file_decides_its_encoding(encoding):
    text = "AS 2S 3S\n" * 50_000 + "# café\n"
    assert decode(text.encode(encoding), "x") == text
