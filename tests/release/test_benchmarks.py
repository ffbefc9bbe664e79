import re

import golfsim
from golfsim.cli.main import COMMANDS
from tests.helpers import ROOT


def test_every_command_and_function_is_timed(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from interfaces import TIMED_ELSEWHERE, WORK

    text = "\n".join(each.text for each in WORK)
    functions = {name for name in golfsim.__all__ if name.islower() and name[0] != "_"}
    assert functions - TIMED_ELSEWHERE <= set(re.findall(r"(\w+)\(", text))
    assert set(COMMANDS) - TIMED_ELSEWHERE == set(re.findall(r"\$ (\w+)", text))
