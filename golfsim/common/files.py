"""Reading a user's text files, and writing files that are never left half done."""

import errno
import json
import os
import re
import shutil
import stat
import sys
import threading
import time
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any

from golfsim.common.errors import InputError

PathName = str | PathLike[str]

PARTIAL_PREFIX = ".partial"
NEW_PLACE = "give --out a new place"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_RENAME_WAITS = (0.01, 0.03, 0.1, 0.3, 1, 3) if sys.platform == "win32" else ()


def user_path(name: PathName) -> Path:
    """A path as a user gave it, with `~` for a home folder."""
    if not isinstance(name, str | PathLike) or "\0" in str(name):
        raise InputError(f"{name!r} is not a path. Give the name of a file or folder.")
    try:
        path = Path(name).expanduser()
        anothers = re.match(r"~[^/\\]+", os.fspath(name))
        if anothers and not Path(anothers[0]).expanduser().is_dir():
            raise RuntimeError  # Windows guesses at a home for any name.
        with suppress(FileNotFoundError, NotADirectoryError):
            path.stat()
    except RuntimeError:
        raise InputError(
            f"Cannot find the home folder that {name} starts with. Write ~/ for your own, "
            "or give the whole path."
        ) from None
    except (OSError, ValueError) as error:  # Even `exists` would raise, as for too long a name.
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot use {name}: {reason}. Check the path.") from None
    return path


def picture_format(name: PathName) -> str:
    if (suffix := user_path(name).suffix.lower().removeprefix(".")) not in ("png", "svg", "pdf"):
        raise InputError(f"Cannot tell the format of {name}. End its name in .png, .svg or .pdf.")
    return suffix


def decode(data: bytes, source: str) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends made newlines."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    try:
        text = data.decode(found["encoding"] or "undefined")
    except UnicodeError:
        raise InputError(f"{source} is not a text file. Save it as plain text, in UTF-8.") from None
    return re.sub(r"\r\r?\n|\r", "\n", text).rstrip("\x1a")


def read_text(path: Path, what: str, max_bytes: int) -> str:
    """A user's text file. `what` names its kind in messages, as in "board file"."""
    try:
        with path.open("rb") as file:
            data = b"" if path.stat().st_size > max_bytes else file.read(max_bytes + 1)
        too_large = path.stat().st_size > max_bytes or len(data) > max_bytes
    except OSError as error:
        reason = error.strerror
        raise InputError(f"Cannot read the {what} {path}: {reason}. Check the path.") from None
    if too_large:
        raise InputError(
            f"{path} is too large: the limit for a {what} is {max_bytes:,} bytes. "
            "Check that it is the right file."
        )
    return decode(data, str(path))


def read_toml(path: Path, what: str, max_bytes: int) -> dict[str, Any]:
    text = read_text(path, what, max_bytes)
    try:
        return tomllib.loads(text)
    except (RecursionError, ValueError) as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Write lines like rules = "wrap", with text '
            "in straight quotes, true and false in lower case, and paths with /."
        ) from None


def write_whole(path: Path, data: bytes, scratch: Path | None = None) -> None:
    """Replace a file in one step, by way of a `scratch` folder, so that nobody sees half of it.

    As with a plain write, a link leads to the file, which keeps its permissions and its group.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    target, old = Path(os.path.realpath(path)), None
    with suppress(FileNotFoundError):
        old = path.stat()
    if old and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    if old and not stat.S_ISREG(old.st_mode):  # A pipe or a device must not be replaced.
        path.write_bytes(data)
        return
    folder = scratch if scratch and not path.is_symlink() else target.parent
    partial = folder / f"{PARTIAL_PREFIX}-{os.getpid()}-{threading.get_ident()}"
    try:
        partial.touch(0o600 if old else 0o666)
        with partial.open("wb") as file:
            if old:
                _copy_access(old, partial)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _rename(partial, target)
    finally:
        with suppress(OSError):
            partial.unlink()


def _copy_access(old: os.stat_result, new: Path) -> None:
    mode = stat.S_IMODE(old.st_mode)
    if new.stat().st_gid != old.st_gid:
        try:
            shutil.chown(new, group=old.st_gid)
        except PermissionError:
            mode &= ~stat.S_IRWXG  # What was granted to that group must not pass to ours.
    new.chmod(mode)


def _rename(source: Path, target: Path) -> None:
    """Windows refuses while a virus scanner, a sync tool or a reader has either file open."""
    for seconds in _RENAME_WAITS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(seconds)
    source.replace(target)


def save(path: Path, data: bytes) -> None:
    """`write_whole`, with a failure worded for the user."""
    try:
        write_whole(path, data)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Nothing was changed; check it and its folder."
        ) from None


@contextmanager
def resuming(path: Path) -> Iterator[None]:
    """For reading what was kept of unfinished work. Damage shows as many kinds of error."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{path} is damaged. Restore it, or {NEW_PLACE}.") from error


def check_same(path: Path, work: str, asked: Mapping[str, Any], kept: Mapping[str, Any]) -> None:
    """Refuse to resume what was begun with other settings, which were `kept` as JSON."""
    if changed := [key for key in asked if kept.get(key) != json.loads(json.dumps(asked[key]))]:
        raise InputError(
            f"{path.parent} holds a {work} with a different {' and '.join(changed)}. Resume it "
            f"with the command that began it. For another {work}, {NEW_PLACE}."
        )
