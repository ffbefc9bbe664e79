"""Finding the user's own line in an error."""

import re
import traceback

from golfsim.plugins.source import is_installed_file, is_library_file


def users_line(error: BaseException | None) -> str:
    """` (mine.py, line 3)` for the last line of the user's own code in a traceback."""
    frames = traceback.extract_tb(error.__traceback__ if error else None)
    own = [frame for frame in frames if not is_library_file(frame.filename)]
    # A plug-in may be installed, like a library.
    own = own or [frame for frame in frames if is_installed_file(frame.filename)][:1]
    return f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""


def numba_line(error: Exception) -> str:
    """The place in the user's code that a long numba error points to."""
    places = re.findall(r'File "([^"]+)", line (\d+)', str(error))
    own = [(file, line) for file, line in places if not is_library_file(file)]
    return " ({}, line {})".format(*own[0]) if own else ""
