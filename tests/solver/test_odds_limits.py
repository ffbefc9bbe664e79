"""What the odds refuse, and where they spill. None of this compiles the sweeps."""

import tempfile
from unittest.mock import patch

import pytest

from golfsim import InputError, deal, odds
from golfsim.solver.golf_odds import payoffs


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"objective": "stroke"}, "Did you mean 'strokes'"),
        ({"rules": "warp"}, "Did you mean 'wrap'"),
        ({"max_memory": 0}, "gigabytes above 0"),
        ({"max_memory": float("nan")}, "gigabytes above 0"),
        ({"max_memory": "4GB"}, "gigabytes above 0"),
        ({"workers": 0}, "number of workers"),
        ({"position": "board.txt"}, "read_board"),
        ({"samples": 0}, "number of samples"),
    ],
)
def test_refuses_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        odds(**{"position": deal(1)} | arguments)


@pytest.mark.parametrize("chosen", [None, "roomy"])
def test_a_spill_goes_in_the_cache_folder_or_tmpdir_and_leaves_nothing(
    chosen, tmp_path, monkeypatch
):
    monkeypatch.setenv("TMPDIR", str(tmp_path / chosen) if chosen else "")
    monkeypatch.setattr(payoffs, "cache_root", lambda: tmp_path / "cache")
    folder = tmp_path / (chosen or "cache")
    with (
        patch("tempfile.TemporaryFile", wraps=tempfile.TemporaryFile) as opened,
        payoffs._temporary_file(5) as file,
    ):
        file.write(b"queue")
    assert opened.call_args.kwargs["dir"] == folder
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [("file", 5, "could not be written in"), ("folder", 10**18, "GB free")],
)
def test_a_folder_that_cannot_take_a_spill_is_named(name, size, cause, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TMPDIR", str(tmp_path / name))
    with (
        pytest.raises(InputError, match=f"{cause}.*set TMPDIR") as caught,
        payoffs._temporary_file(size),
    ):
        pass
    assert str(tmp_path / name) in str(caught.value)
