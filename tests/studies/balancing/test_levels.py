import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golfsim import InputError, load_game
from golfsim.studies.balancing.levels import Level, targets_of


def read(text):
    Path("targets.csv").write_text(text, encoding="utf-8-sig")
    return targets_of("targets.csv")


@pytest.mark.parametrize(
    "text",
    [
        "one, 40%\ntwo, 0.5\n",
        "Level;Target\r\none.json;40 %\r\ntwo;0,5\r\n",
        "Targets\nrate,level,note\n40%,one,checked\n50%,two,\n",
        '{"one": 0.4, "two": "50%"}',
        'one = "40%"  # The tutorial.\ntwo = 50\n',
        "My targets\none: 40\ntwo: 50\n",
        "level,fail rate\none,60%\ntwo,50%\n",
        "Fail rates\none,60%\ntwo,50%\n",
        "Week three,\nTarget losses (%),\none,60\ntwo,50\n",
        "Level\tStock\tTarget loss rate (%)\none\t16\t60\ntwo\t20\t50\n",
        "id,name,win_rate,target,target score\n1,one,0.1,0.4,900\n2,two,0.2,0.5,800\n3,x,,,\n",
        ",stage,,target\n0,one,,40\n1,two,,50\n",
        "| Level | Win % |\n| --- | --- |\n| one | 40 |\n| two | 50 |\n",
    ],
)
def test_targets_are_read_as_people_write_them(text):
    assert read(text) == {"one": 0.4, "two": 0.5}


@pytest.mark.parametrize(
    ("text", "shares"),
    [
        ("level,target\na,40\nb,5\nc,1", [0.4, 0.05, 0.01]),
        ("a,40%\nb,1", [0.4, 0.01]),
        ("a,0.4\nb,1", [0.4, 1]),
        ("level,target %\na,1", [0.01]),
        ('{"a": 40, "b": 1}', [0.4, 0.01]),
        ("1,40\n2,1", [0.4, 0.01]),
    ],
)
def test_a_unit_belongs_to_a_column(text, shares):
    assert list(read(text).values()) == shares


@pytest.mark.parametrize(
    "line", ["{}, 40%", "{} = 40%", "{}: 40%", '"{}";0,4', "level,goal\n{},40"]
)
def test_a_name_may_hold_a_colon(line):
    assert read(line.format("World 1: Gate")) == {"World 1: Gate": 0.4}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("level,difficulty\na,40%", "'difficulty'"),
        ("level,rescue rate\na,40%", "'rescue rate'"),
        ("level,win rate,fail rate\na,40%,50%", "Keep one"),
        ("a,16,40%", "head two columns"),
        ("a,40\nb,0.5", "0.5% or 50%"),
        ("a,40%\na,30%", "two targets"),
        ('{"a": 40, "a": 30}', "two targets"),
        ("a,-4", "like 40%"),
    ],
)
def test_targets_that_could_mean_two_things_are_refused(text, words):
    with pytest.raises(InputError, match=f"(?i){words}"):
        read(text)


def test_a_name_is_matched_however_its_accents_and_spaces_are_spelt():
    level = Level.of({"name": "e\u0301te\u0301 1", "columns": [2]})
    assert level.target_in(read("\xe9t\xe9\xa01, 40%")) == 0.4


SLOTS = "card_size = [1, 2]\n[[slots]]\nx = 0\ny = 0\n[[slots]]\nx = 5\ny = 0\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "# Mine\ncolumns = [2]\nstock = 9  # by feel\n",
            "# Mine\ncolumns = [2]\nstock = 3  # by feel\n",
        ),
        (f"# stock = 9\n{SLOTS}", f"# stock = 9\nstock = 3\n{SLOTS}"),
        (
            'columns = [2]\nStock = [\n  "ks",\n]  # x',
            'columns = [2]\nStock = ["ks", "??", "??"]  # x',
        ),
    ],
)
def test_a_level_is_written_with_its_comments(before, after):
    Path("a.toml").write_text(before)
    assert Level.of("a.toml").text_with(3, "a") == after


@pytest.mark.parametrize(
    ("file", "before", "after"),
    [
        ("a.json", '{"columns": [2],\n    "stock":9}', '{"columns": [2],\n    "stock":3}'),
        ("a.json", '{"columns": [2]}', '{"stock": 3, "columns": [2]}'),
        ("a.json", '[{\n\t"columns": [2]\n}]', '[{\n\t"stock": 3,\n\t"columns": [2]\n}]'),
        (
            "a.json",
            '{"columns": [2], "stock": []}',
            '{"columns": [2], "stock": ["??", "??", "??"]}',
        ),
        ("a.json", '{\r\n"columns": [2]\r\n}', '{\r\n"stock": 3,\r\n"columns": [2]\r\n}'),
        ("a.toml", "columns = [2]\r\nstock = 9\r\n", "columns = [2]\r\nstock = 3\r\n"),
        ("a.toml", "# stock = 8\nstock=9\ncolumns=[2]", "# stock = 8\nstock=3\ncolumns=[2]"),
    ],
)
def test_a_level_keeps_its_spacing_and_line_ends(file, before, after):
    Path(file).write_bytes(before.encode())
    assert Level.of(file).text_with(3, "a") == after


@settings(max_examples=25)
@given(stock=st.integers(0, 23), source=st.sampled_from(["tripeaks", "5x4", "a.json", "b.toml"]))
def test_a_written_level_is_the_level_with_its_new_stock(stock, source):
    keys = {"peaks": 2, "height": 3, "foundation": "9C", "stock": ["KD", "??", "4"]}
    Path("a.json").write_text(json.dumps([keys]))
    Path("b.toml").write_text('columns = [3, 2]\nstock = ["2", # ]\n "3"]\nrules = "wrap"')
    level = Level.of(source)
    file = Path(f"new{level.file_name.suffix}")
    file.write_text(level.text_with(stock, "new"))
    written = load_game(file)
    assert written == level.game.with_stock(stock) and written.rules == level.game.rules
    assert written.name.startswith(level.game.name)
