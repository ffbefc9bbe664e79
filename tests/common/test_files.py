import errno
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from golfsim import InputError
from golfsim.common import files
from golfsim.common.files import decode, read_text, save, user_path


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


@pytest.mark.parametrize("name", ["~no-such-user-here/x", "a\0b", "x" * 5000, 7])
def test_a_path_that_cannot_be_used_is_named(name):
    with pytest.raises(InputError):
        user_path(name)
    assert user_path("~/x") == Path.home() / "x"


@pytest.mark.parametrize(("refusals", "content"), [(2, b"new"), (3, b"old")])
def test_a_rename_is_tried_again_while_another_program_has_the_file(refusals, content, monkeypatch):
    path, replace, left = Path("file"), Path.replace, iter(range(refusals))

    def reluctant(source, target):
        if next(left, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    path.write_bytes(b"old")
    monkeypatch.setattr(files, "_RENAME_WAITS", (0, 0))
    monkeypatch.setattr(Path, "replace", reluctant)
    with suppress(InputError):
        files.save(path, b"new")
    assert [each.read_bytes() for each in Path().iterdir()] == [content]


def test_threads_that_save_in_one_folder_keep_their_own_files(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: save(tmp_path / str(n), str(n).encode()), range(200)))
    assert all(file.read_text() == file.name for file in tmp_path.iterdir())


def test_your_own_home_need_not_exist_yet(monkeypatch, tmp_path):
    for setting in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(setting, str(tmp_path / "new"))
    assert user_path("~/x") == tmp_path / "new" / "x"


posix = pytest.mark.skipif(sys.platform == "win32", reason="It needs links and modes.")


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_saving_writes_through_a_link_and_keeps_the_permissions(mode):
    link, real = Path("link"), Path("elsewhere", "real")
    real.parent.mkdir()
    link.symlink_to(real)
    save(link, b"first")
    real.chmod(mode)
    save(link, b"second")
    assert link.is_symlink() and real.read_bytes() == b"second"
    assert stat.S_IMODE(real.stat().st_mode) == mode
    assert list(real.parent.iterdir()) == [real]


@posix
def test_a_new_file_has_the_usual_permissions():
    save(Path("saved"), b"")
    Path("plain").write_bytes(b"")
    assert Path("saved").stat().st_mode == Path("plain").stat().st_mode


@posix
def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    save(Path("pipe"), b"through")
    assert os.read(reader, 99) == b"through" and Path("pipe").is_fifo()
    os.close(reader)


@posix
def test_a_looping_link_and_a_read_only_file_are_left_alone(monkeypatch):
    Path("loop").symlink_to("loop")
    Path("kept").write_text("old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # For root, no mode would do this.
    for name in ("loop", "kept"):
        with pytest.raises(InputError, match=f"Cannot write {name}"):
            save(Path(name), b"new")
    assert Path("loop").is_symlink() and Path("kept").read_text() == "old"
