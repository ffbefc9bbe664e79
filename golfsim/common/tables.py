"""Tables as people save them: from a spreadsheet, from a data frame, or typed by hand.

Our own are written so that a spreadsheet, or any reader of JSON, takes them for what they are.
"""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import StringIO
from math import isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

from golfsim.common.errors import InputError, quoted

if TYPE_CHECKING:
    import pandas as pd

SEPARATORS = "\t;|,"
"""The comma comes last, as a table with any of the others may have decimal commas."""

_OPENING_CHARACTERS = 10_000
_NOT_A_ROW = re.compile(r"#(\s|$)|```|sep=.?$|[-:\s]*$")  # The last is Markdown's rule, or blank.
_KEPT_AS_TEXT = re.compile(r"^'(?=\s*[=+\-@])")  # How we stop a spreadsheet running a cell.
_DECIMAL = re.compile(r"[-+]?(\d{1,30}[.,]?\d{0,30}|[.,]\d{1,30})(e[-+]?\d{1,2})?", re.IGNORECASE)


class Row(NamedTuple):
    """A line's number, from 1, and its cells, of which there is one for each heading."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """`headings` are in lower case, with spaces for underscores. There may be none."""

    headings: list[str]
    separator: str
    text: str
    header_line: int

    def column(self, *names: str) -> int | None:
        """The place of the column that has any of these headings."""
        found = [place for place, heading in enumerate(self.headings) if heading in names]
        if len(found) > 1:
            first, second = (quoted(self.headings[place]) for place in found[:2])
            raise InputError(f"Line {self.header_line} has both {first} and {second}. Keep one.")
        return found[0] if found else None

    def rows(self) -> Iterator[Row]:
        """The rows below the header, less blank ones, comments and repeats of the header."""
        lines, width = StringIO(self.text), len(self.headings)
        for _ in range(self.header_line):
            lines.readline()
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        line = self.header_line + 1
        try:
            for row in reader:
                cells = [_KEPT_AS_TEXT.sub("", cell.strip()) for cell in row]
                if not _NOT_A_ROW.match("".join(cells)) and _headings(cells) != self.headings:
                    if width and any(cells[width:]):
                        raise InputError(
                            f"Line {line} has more cells than the header has names. Put quotes "
                            f"around a cell with {self.separator!r} in it."
                        )
                    yield Row(line, (cells + [""] * width)[: width or None])
                line = self.header_line + reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"Line {line} is not valid CSV ({error}). Check its quotes.") from None


def read_table(
    text: str, is_header: Callable[[list[str]], bool], separators: str = SEPARATORS
) -> Table:
    """The table under the first line whose cells pass `is_header`. Above that is a title.

    With no such line, the table is all of the text.

    >>> table = read_table('Week 3\\nLevel;Win_Rate\\n\\n"a; b";0,4', lambda row: "level" in row)
    >>> table.column("win rate"), list(table.rows())
    (1, [Row(line=4, cells=['a; b', '0,4'])])
    """
    opening = text[:_OPENING_CHARACTERS].split("\n")
    lines = {number: line for number, line in enumerate(opening, 1) if not _NOT_A_ROW.match(line)}
    for number, line in lines.items():
        readings = {each: _headings(_cells(line, each)) for each in separators}
        # A header of one cell does not show its separator, and the last is the commonest.
        fits = [each for each in separators if len(readings[each]) > 1] or [separators[-1]]
        for each in fits:
            if is_header(readings[each]):
                return Table(readings[each], each, text, number)
    unquoted = [re.sub('"[^"]*"', "", line) for line in lines.values()]
    shares = {each: sum(each in line for line in unquoted) for each in separators}
    # The first that is in half of the lines, or else the one that is in most.
    return Table([], max(shares, key=lambda each: min(2 * shares[each], len(lines))), text, 0)


def decimal(cell: str) -> float | None:
    """The number in a cell, which may have a decimal comma.

    >>> decimal("0,4"), decimal("4E-1"), decimal("40%")
    (0.4, 0.4, None)
    """
    return float(cell.replace(",", ".")) if _DECIMAL.fullmatch(cell) else None


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _headings(cells: list[str]) -> list[str]:
    return [" ".join(cell.lower().replace("_", " ").split()) for cell in cells]


def json_records(frame: "pd.DataFrame") -> list[dict[str, Any]]:
    """The rows of a table, with null for what is missing or infinite."""
    return [
        {key: None if isinstance(v, float) and not isfinite(v) else v for key, v in row.items()}
        for row in frame.to_dict("records")
    ]


def csv_text(frame: "pd.DataFrame") -> str:
    return str(frame.astype(object).map(_csv_cell).to_csv(index=False, lineterminator="\n"))


def _csv_cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    formula = isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value)
    return f"'{value}" if formula else value
