import pytest

from golfsim.common.errors import InputError
from golfsim.players.spec import stored_name
from golfsim.runner.api import run

IDENTITIES = {
    "dig(a=3)": "f00(a=3, b=0.5)",
    "dig": "f00(a=1, b=0.5)",
    "dig(b=0.1)+tallest": "f00(a=1, b=0.1)+tallest@1",
    "my best": "f00(a=9, b=0.5)+tallest@1",
}


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("dig", "dig"),
        ("dig(a=1)", "dig"),
        ("dig(b=.50, a = 1)", "dig"),
        ("dig(b=0.5,a=3)", "dig(a=3)"),
        ("dig(a=1, b=0.10) + tallest", "dig(b=0.1)+tallest"),
        ("my  best", "my best"),
        ("mine.py:dig(a=3)", "dig(a=3)"),
        ("dig(a=2)", None),
        ("old = dig", None),
        ("dig(b=0.1)", None),
        ("dig+tallest", None),
        ("dug(a=1)", None),
        ("", None),
    ],
)
def test_a_name_may_spell_out_defaults(typed, name):
    assert stored_name(typed, IDENTITIES) == name


@pytest.mark.slow
def test_every_value_of_a_sweep_can_be_asked_for():
    values = [0.0, 0.05, 0.5]
    results = run(deals=500, rules="wrap", player={"player": "careless", "sweep": {"miss": values}})
    assert "careless" in results.players
    assert [results.find(f"careless(miss={each})") for each in values] == results.series
    with pytest.raises(InputError, match="do not hold"):
        results.find("careless(miss=0.2)")
