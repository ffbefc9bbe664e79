"""Writing the files that analysis adds to a folder."""

import os
from contextlib import suppress
from pathlib import Path

from golfsim.errors import InputError


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that no reader or crash ever sees half of it."""
    temporary = path.with_name(f".golfsim-{os.getpid()}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Nothing was changed; check the folder."
        ) from None
    finally:
        with suppress(OSError):
            temporary.unlink()
