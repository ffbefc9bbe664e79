import csv
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golfsim.common.errors import InputError
from golfsim.common.tables import SEPARATORS, decimal, read_table


def levels(text, separators=SEPARATORS):
    return read_table(text, lambda headings: "level" in headings, separators)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('level,win rate\nWorld 1: Gate,"0,4"', 2),
        ("sep=;\nTargets, week 3;\n;\nLevel;Win_Rate\n;\nWorld 1: Gate;0,4;;\n", 6),
        ('"level"\t"win  rate"\n# easy\nlevel\twin rate\nWorld 1: Gate \t 0,4', 4),
        ("```\nlevel | win rate\n:-- | --:\nWorld 1: Gate | 0,4\n```", 4),
    ],
)
def test_a_table_is_read_by_its_headings(text, line):
    table = levels(text)
    assert (table.column("level"), table.column("target", "win rate")) == (0, 1)
    assert table.column("stock") is None
    assert list(table.rows()) == [(line, ["World 1: Gate", "0,4"])]


@pytest.mark.parametrize("text", ["a;0,4\nb;1", 'a,"0,4"\nb,1', "# x, y\na = 0,4\nb = 1"])
def test_a_table_may_have_no_header(text):
    table = levels(text, "\t;=,")
    assert table.headings == []
    assert [row.cells for row in table.rows()] == [["a", "0,4"], ["b", "1"]]


def test_short_rows_are_filled_and_our_guard_against_formulas_is_undone():
    assert list(levels("level,target\n'=one").rows()) == [(2, ["=one", ""])]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("level,target\na,0,4", "Line 2 has more cells"),
        ('level,target\n\n"a,4\nb,5', "Line 3 is not valid CSV"),
        ("title\nlevel,target,target\na,1,2", "Line 2 has both 'target' and 'target'"),
    ],
)
def test_faults_name_their_line(text, cause):
    table = levels(text)
    with pytest.raises(InputError, match=cause):
        table.column("target"), list(table.rows())


cells = st.text('ab1,;|\t" \n', max_size=5).map(lambda text: f"x{text}y")


@given(st.lists(st.lists(cells, min_size=2, max_size=2), max_size=4), st.sampled_from(SEPARATORS))
@settings(max_examples=50)
def test_what_a_spreadsheet_saves_reads_back(rows, separator):
    file = StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows([["level", "b"], *rows])
    assert [row.cells for row in levels(file.getvalue()).rows()] == rows


def test_only_plain_numbers_are_decimals():
    assert [decimal(cell) for cell in ("40", ",5", "1.", "-2.5")] == [40, 0.5, 1, -2.5]
    assert {decimal(cell) for cell in ("", "nan", "inf", "1_0", "1,000.5", "4 0")} == {None}
