"""A tested claim, and the evidence."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import pandas as pd

from golfsim.common.display import Display, Line, Picture, Shown, wrapped
from golfsim.common.numbers import brief_text, confidence_text
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import SCREEN_WIDTH, count_text, listed, shortened
from golfsim.game.rules import PAIRS
from golfsim.results.naming import RULES_BY_FAME, Cells, sighted
from golfsim.results.store.series import Series
from golfsim.studies.claims import measurements as verdicts
from golfsim.studies.claims.measurements import Measurement

COLUMNS = [
    "claim", "rules", "draw", "player", "subject", "clairvoyant", "measure",
    "value", "low", "high", "confidence", "deals", "shipped", "verdict",
]  # fmt: skip


@dataclass(frozen=True, repr=False)
class Finding(Shown):
    """One claim, the rule that judges it, and the evidence. A notebook shows it as a table."""

    name: str
    statement: str
    rule: str
    confidence: float
    measurements: list[Measurement]
    shipped: Collection[Series]
    figure: str = "{subject}: {values}"  # How a sentence gives some of the measurements.

    @property
    def table(self) -> pd.DataFrame:
        """One row for each estimate, with its interval, sample size and verdict."""
        rows = [
            (
                *(self.name, each.case.rules, each.case.draw, each.case.player, each.subject),
                *(each.case.clairvoyant, each.measure, *each.estimate, self.confidence),
                *(each.deals, each.case in self.shipped, each.verdict),
            )
            for each in self.measurements
        ]
        return pd.DataFrame(rows, columns=COLUMNS)

    @property
    def verdict(self) -> str:
        """For whom the claim holds, and under which rules, in a few words."""
        return verdict_of(self)

    @property
    def conclusion(self) -> str:
        """The same in full."""
        return conclusion_of(self)

    def display(self) -> Picture:
        return finding_display(self)


_TITLE = "What is claimed about Golf, and what golfsim measures"
SHIPPED_MARK = "*"
SHIPPED_NOTE = f"{SHIPPED_MARK} From the summaries shipped with golfsim, not run now."
_percent = partial(brief_text, percent=True)
_FORMS: dict[str, Callable[[Estimate], str]] = {
    "win rate": _percent,
    "with wrap": _percent,
    "wins gained": partial(_percent, signed=True),
    "strokes saved": partial(brief_text, signed=True),
    "win ratio": brief_text,
    "chance": _percent,
    "median strokes": lambda median: " to ".join(dict.fromkeys(f"{x:g}" for x in median[1:])),
}
_TYPICAL_PLAYER = "tallest"  # The commonest tip stands for how people play.
_TRUE = (verdicts.HOLDS, verdicts.HELPS)
_ANSWER_LINES, _MOST_EXAMPLES, _LONGEST_SUBJECT = 3, 3, 34


def finding_display(finding: Finding) -> Picture:
    """Brief as text, and in a notebook the whole table."""
    brief = "\n".join(text for text, _ in _brief(finding, SCREEN_WIDTH))
    return Picture(brief, evidence_display(finding).html())


def overview(findings: Collection[Finding], room: int) -> list[Line]:
    """Every claim on one screen."""
    claims = [line for finding in findings for line in _brief(finding, room)]
    notes = [(line, "") for line in ["", *wrapped(_overview_note(findings), room)]]
    return [(_TITLE, "bold"), ("", ""), *claims, *notes]


def overview_table(findings: Collection[Finding]) -> Display:
    rows = [{"claim": f'"{each.statement}"', "we find": answer_of(each)} for each in findings]
    return Display(_TITLE, rows, [_overview_note(findings)])


def _brief(finding: Finding, room: int) -> list[Line]:
    claim = [(line, "cyan") for line in wrapped(_claim(finding), room)]
    return claim + [(line, "") for line in wrapped(answer_of(finding), room, "  ")]


def _overview_note(findings: Collection[Finding]) -> str:
    level = confidence_text(next(iter(findings)).confidence)
    note = f"Verdicts are about the players that we tried. ± is a {level} interval."
    shipped = any(each.case in x.shipped for x in findings for each in _examples(x))
    return f"{note} {SHIPPED_NOTE}" if shipped else note


def _lines(finding: Finding) -> list[Cells]:
    """The table in words, with one line for each case."""
    lines = [_line(finding, case) for case in _cases(finding)]
    names = sorted(dict.fromkeys(name for line in lines for name in line), key="verdict".__eq__)
    return [{name: line.get(name, "") for name in names} for line in lines]


def _claim(finding: Finding) -> str:
    return f'Claim: "{finding.statement}"'


def verdict_of(finding: Finding) -> str:
    """For whom the claim holds, and under which rules, in a few words."""
    cases = [case[0] for case in sorted(_cases(finding), key=_telling)]
    true = [each for each in cases if each.verdict in _TRUE]
    false = [each for each in cases if each.verdict not in (*_TRUE, verdicts.UNRESOLVED)]
    if not true:
        if not false:
            return "Not resolved"
        return "Fails" if false == cases else "Fails wherever it is resolved"
    if true == cases:
        return "Holds"
    first = true[0]
    own = [each for each in true if _kin([each]) == _kin([first])]
    return f"Holds for {_who(first)}{_under(own)}{_exception(first, true, false)}"


def answer_of(finding: Finding) -> str:
    """The verdict, with a few of the figures behind it."""
    return _answer(finding, _examples(finding)) if finding.measurements else conclusion_of(finding)


def _examples(finding: Finding) -> list[Measurement]:
    """As many of one subject's measurements as fit three lines, with each verdict if it can."""
    if not finding.measurements:
        return []
    first = min(_cases(finding), key=_telling)
    alike = sorted((case for case in _cases(finding) if _kin(case) == _kin(first)), key=_telling)
    alike.sort(key=lambda case: case != first and case[0].verdict == first[0].verdict)
    # A figure that two cases share, such as the rate with wrap, is given once.
    shown = list({(_rules(each), each.subject): each for c in alike for each in c}.values())
    for count in range(_MOST_EXAMPLES, len(first), -1):
        if len(wrapped(_answer(finding, shown[:count]), SCREEN_WIDTH, "  ")) <= _ANSWER_LINES:
            return shown[:count]
    return first


def conclusion_of(finding: Finding) -> str:
    """For which rules and players the claim holds."""
    if not finding.measurements:
        return "Not resolved: these results hold nothing that bears on it."
    found = [case[0].verdict for case in _cases(finding)]
    if set(found) == {verdicts.UNRESOLVED}:
        return "Not resolved: the samples are too small to decide."
    if set(found) == {verdicts.HOLDS}:
        return "Holds for every player and rule tested."
    is_effect = not {verdicts.HOLDS, verdicts.FAILS} & set(found)
    named = (verdicts.HELPS, verdicts.HURTS) if is_effect else (verdicts.HOLDS,)
    unresolved = [verdicts.UNRESOLVED] if verdicts.UNRESOLVED in found else []
    return " ".join(map(partial(_naming, finding), [*named, *unresolved]))


def _notes(finding: Finding) -> list[str]:
    """What to print beneath the table."""
    rule = f"Rule: {finding.rule} Intervals are {confidence_text(finding.confidence)}."
    shipped = any(each.case in finding.shipped for each in finding.measurements)
    return [conclusion_of(finding), rule, *([SHIPPED_NOTE] if shipped else [])]


def evidence_display(finding: Finding) -> Display:
    return Display(f"{_claim(finding)} {verdict_of(finding)}.", _lines(finding), _notes(finding))


def _cases(finding: Finding) -> list[list[Measurement]]:
    cases = groupby(finding.measurements, key=lambda each: (each.case, each.subject))
    return [list(group) for _, group in cases]


def _answer(finding: Finding, shown: list[Measurement]) -> str:
    case, counts = shown[0].case, sorted({each.deals for each in shown})
    subject = shortened(shown[0].subject, _LONGEST_SUBJECT)
    if any(each.case in finding.shipped for each in shown):
        subject += SHIPPED_MARK
    values = listed(f"{_FORMS[m.measure](m.estimate)} under {_rules(m)}" for m in shown)
    values = values.removesuffix(f" under {PAIRS}")
    deals = " to ".join(dict.fromkeys(map(count_text, (counts[0], counts[-1]))))
    facts = f"draw {case.draw}, {deals} deals" if case.variant.must_play else f"{deals} deals"
    return (
        f"{verdict_of(finding)}: {finding.figure.format(subject=subject, values=values)} ({facts})."
    )


def _naming(finding: Finding, verdict: str) -> str:
    subjects: dict[str, dict[str, None]] = {}
    for each in finding.measurements:
        if each.verdict == verdict:
            subjects.setdefault(f"{each.case.rules}/{each.case.draw}", {})[_who(each)] = None
    settings = "; ".join(f"under {key}: {', '.join(names)}" for key, names in subjects.items())
    return f"{verdict.capitalize()} {settings or 'in no case tested'}."


def _line(finding: Finding, group: list[Measurement]) -> Cells:
    case, counts = group[0].case, dict.fromkeys(count_text(each.deals) for each in group)
    return {
        "rules": case.rules,
        "draw": case.draw,
        "sight": "clairvoyant" if case.clairvoyant else "fair",
        "player": group[0].subject + (SHIPPED_MARK if case in finding.shipped else ""),
        "deals": ", ".join(counts),
        **{each.measure: _FORMS[each.measure](each.estimate) for each in group},
        "verdict": group[0].verdict,
    }


def _who(measurement: Measurement) -> str:
    return sighted(shortened(measurement.subject, _LONGEST_SUBJECT), measurement.case.clairvoyant)


def _under(cases: list[Measurement]) -> str:
    """Pyramid has no end rule to name."""
    rules = list(dict.fromkeys(each.case.rules for each in cases if each.case.rules != PAIRS))
    return f" under {' or '.join(listed(rules).rsplit(' and ', 1))}" if rules else ""


def _exception(first: Measurement, true: list[Measurement], false: list[Measurement]) -> str:
    """The plainest that goes against a claim which holds for `first`."""
    held_under = {each.case.rules for each in true}
    if nowhere := [each for each in false if each.case.rules not in held_under]:
        return f", and for no player tried{_under(nowhere)}"
    if elsewhere := [each for each in false if _kin([each]) == _kin([first])]:
        return f", not{_under(elsewhere)}"
    others = [each for each in false if each.subject != first.subject]
    return f", not for {_who(others[0])}{_under(others[:1])}" if others else ""


def _rules(measurement: Measurement) -> str:
    return "wrap" if measurement.measure == "with wrap" else measurement.case.rules


def _kin(case: list[Measurement]) -> tuple[str, str]:
    return case[0].subject, case[0].case.draw


def _telling(case: list[Measurement]) -> tuple[object, ...]:
    """Sorts first the cases that say most: fair, in the claim's favour, and of everyday play."""
    first = case[0]
    return (
        first.case.clairvoyant,
        first.verdict not in _TRUE,
        first.subject != _TYPICAL_PLAYER and not first.subject.endswith(f" on {_TYPICAL_PLAYER}"),
        first.case.draw,
        RULES_BY_FAME.index(first.case.rules),
    )
