"""A tested claim, its evidence, and the words for both.

The evidence is a row for each player (or tip) and set of rules, with a verdict each. The words sum
those rows up at three lengths:

    verdict      Holds for tallest under no-wrap, and for no player tried under strict
    answer       that, then a few figures: "tallest wins 2.60% ±0.01 under no-wrap ..."
    conclusion   Holds under no-wrap/any: tallest, casual.

The first two speak of the lead: the row that says most about how people play.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from golfsim.common.display import Display, Line, Picture, Shown, wrapped
from golfsim.common.numbers import brief_text, confidence_text
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import SCREEN_WIDTH, count_text, listed, shortened
from golfsim.game.rules import PAIRS
from golfsim.results.naming import RULES_BY_FAME, Cells, sighted
from golfsim.results.store.series import Series

HOLDS, FAILS, UNRESOLVED = "holds", "fails", "not resolved"
HELPS, HURTS, NEGLIGIBLE = "helps", "hurts", "negligible"  # The verdicts on a tip.

COLUMNS = [
    "claim", "rules", "draw", "player", "subject", "clairvoyant", "measure",
    "value", "low", "high", "confidence", "deals", "shipped", "verdict",
]  # fmt: skip

_TITLE = "What is claimed about Golf, and what golfsim measures"
_SHIPPED_MARK = "*"
_SHIPPED_NOTE = f"{_SHIPPED_MARK} Shipped, and not run now."
_TYPICAL_PLAYER = "tallest"  # The commonest tip stands for how people play.
_ANSWER_LINES, _LINES_AMONG_ALL = 3, 2  # All the claims together must fit one screen.
_MOST_EXAMPLES, _LONGEST_SUBJECT = 3, 34

_percent = partial(brief_text, percent=True)
_FORMATS: dict[str, Callable[[Estimate], str]] = {
    "win rate": _percent,
    "with wrap": _percent,
    "wins gained": partial(_percent, signed=True),
    "strokes saved": partial(brief_text, signed=True),
    "win ratio": brief_text,
    "chance": _percent,
    "median strokes": lambda median: " to ".join(dict.fromkeys(f"{x:g}" for x in median[1:])),
}


class Measurement(NamedTuple):
    """One estimate that bears on a claim."""

    case: Series
    subject: str  # Who or what is measured: a player, or a tip on a baseline.
    measure: str
    estimate: Estimate
    deals: int
    verdict: str

    @property
    def rules(self) -> str:
        """The end rule that was played. A rate with wrap is filed with the case that it follows."""
        return "wrap" if self.measure == "with wrap" else self.case.rules

    @property
    def text(self) -> str:
        return _FORMATS[self.measure](self.estimate)


class _Row(NamedTuple):
    """The measurements of one subject in one case."""

    case: Series
    subject: str
    measurements: list[Measurement]

    @property
    def verdict(self) -> str:
        return self.measurements[0].verdict

    @property
    def supports(self) -> bool:
        return self.verdict in (HOLDS, HELPS)

    @property
    def who(self) -> str:
        return sighted(shortened(self.subject, _LONGEST_SUBJECT), self.case.clairvoyant)

    def differs_only_in_rules(self, other: "_Row") -> bool:
        return (self.subject, self.case.draw) == (other.subject, other.case.draw)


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
        rows = sorted(self._rows, key=_priority)
        supporting = [row for row in rows if row.supports]
        against = [row for row in rows if not row.supports and row.verdict != UNRESOLVED]
        if not supporting and not against:
            return "Not resolved"
        if not supporting:
            return "Fails" if len(against) == len(rows) else "Fails wherever it is resolved"
        if len(supporting) == len(rows):
            return "Holds"
        lead = supporting[0]
        where = _under([row for row in supporting if row.differs_only_in_rules(lead)])
        return f"Holds for {lead.who}{where}{_exception(supporting, against)}"

    @property
    def conclusion(self) -> str:
        """The same in full."""
        verdicts = {row.verdict for row in self._rows}
        if not verdicts:
            return "Not resolved: these results hold nothing that bears on it."
        if verdicts == {UNRESOLVED}:
            return "Not resolved: the samples are too small to decide."
        if verdicts == {HOLDS}:
            return "Holds for every player and rule tested."
        named = [HOLDS] if verdicts & {HOLDS, FAILS} else [HELPS, HURTS]
        named += verdicts & {UNRESOLVED}
        return " ".join(_subjects_with(verdict, self._rows) for verdict in named)

    def display(self) -> Picture:
        """Brief as text, and in a notebook the whole table."""
        brief = "\n".join(text for text, _ in _brief(self, SCREEN_WIDTH))
        return Picture(brief, evidence_display(self).html())

    @property
    def _rows(self) -> list[_Row]:
        groups = groupby(self.measurements, key=lambda each: (each.case, each.subject))
        return [_Row(case, subject, list(group)) for (case, subject), group in groups]

    def _any_shipped(self, measurements: list[Measurement]) -> bool:
        return any(each.case in self.shipped for each in measurements)


# The parts of a verdict and a conclusion.


def _priority(row: _Row) -> tuple[object, ...]:
    """Sorts first the rows that say most: fair, in the claim's favour, and of everyday play."""
    is_typical = row.subject == _TYPICAL_PLAYER or row.subject.endswith(f" on {_TYPICAL_PLAYER}")
    fame = RULES_BY_FAME.index(row.case.rules)
    return row.case.clairvoyant, not row.supports, not is_typical, row.case.draw, fame


def _under(rows: list[_Row]) -> str:
    """Such as " under strict or wrap". Pyramid has no end rule to name."""
    rules = list(dict.fromkeys(row.case.rules for row in rows if row.case.rules != PAIRS))
    return f" under {' or '.join(listed(rules).rsplit(' and ', 1))}" if rules else ""


def _exception(supporting: list[_Row], against: list[_Row]) -> str:
    """The broadest thing to say against a claim that holds for the first of `supporting`."""
    lead, held_under = supporting[0], {row.case.rules for row in supporting}
    if for_nobody := [row for row in against if row.case.rules not in held_under]:
        return f", and for no player tried{_under(for_nobody)}"
    if other_rules := [row for row in against if row.differs_only_in_rules(lead)]:
        return f", not{_under(other_rules)}"
    if other_subjects := [row for row in against if row.subject != lead.subject]:
        return f", not for {other_subjects[0].who}{_under(other_subjects[:1])}"
    return ""


def _subjects_with(verdict: str, rows: list[_Row]) -> str:
    """Such as "Helps under wrap/any: king-ace on random; under strict/any: ..."."""
    by_rules: dict[str, dict[str, None]] = {}
    for row in rows:
        if any(each.verdict == verdict for each in row.measurements):
            by_rules.setdefault(f"{row.case.rules}/{row.case.draw}", {})[row.who] = None
    places = "; ".join(f"under {rules}: {', '.join(names)}" for rules, names in by_rules.items())
    return f"{verdict.capitalize()} {places or 'in no case tested'}."


# The answer.


def answer_of(finding: Finding, lines: int = _ANSWER_LINES) -> str:
    """The verdict, with a few of the figures behind it."""
    examples = _examples(finding, lines)
    return _answer(finding, examples) if examples else finding.conclusion


def _examples(finding: Finding, lines: int = _ANSWER_LINES) -> list[Measurement]:
    """The lead's measurements, and as many of its subject's under other rules as fit the lines."""
    if not finding.measurements:
        return []
    lead, *others = sorted(finding._rows, key=_priority)
    others = [row for row in others if row.differs_only_in_rules(lead)]
    others.sort(key=lambda row: row.verdict == lead.verdict)  # Another verdict says more.
    # A figure that two rows share, such as the rate with wrap, is given once.
    by_rules = {each.rules: each for row in (lead, *others) for each in row.measurements}
    for count in range(_MOST_EXAMPLES, len(lead.measurements), -1):
        examples = list(by_rules.values())[:count]
        if len(wrapped(_answer(finding, examples), SCREEN_WIDTH, "  ")) <= lines:
            return examples
    return lead.measurements


def _answer(finding: Finding, examples: list[Measurement]) -> str:
    case, counts = examples[0].case, [each.deals for each in examples]
    subject = shortened(examples[0].subject, _LONGEST_SUBJECT)
    subject += _SHIPPED_MARK if finding._any_shipped(examples) else ""
    values = listed(f"{each.text} under {each.rules}" for each in examples)
    figure = finding.figure.format(subject=subject, values=values.removesuffix(f" under {PAIRS}"))
    draw = f"draw {case.draw}, " if case.variant.must_play else ""
    deals = " to ".join(dict.fromkeys(map(count_text, (min(counts), max(counts)))))
    return f"{finding.verdict}: {figure} ({draw}{deals} deals)."


# What is printed.


def overview(findings: Collection[Finding], width: int) -> list[Line]:
    """Every claim on one screen."""
    claims = [line for finding in findings for line in _brief(finding, width, _LINES_AMONG_ALL)]
    return [*claims, *((line, "") for line in wrapped(_overview_note(findings), width))]


def overview_table(findings: Collection[Finding]) -> Display:
    """The same for a page."""
    rows = [{"claim": f'"{each.statement}"', "we find": answer_of(each)} for each in findings]
    return Display(_TITLE, rows, [_overview_note(findings)])


def evidence_display(finding: Finding) -> Display:
    """One claim's rows, with its conclusion and rule beneath."""
    lines = [_cells(row, finding.shipped) for row in finding._rows]
    # Rows may lack a measure. The verdict stays last.
    names = sorted(dict.fromkeys(name for line in lines for name in line), key="verdict".__eq__)
    table = [{name: line.get(name, "") for name in names} for line in lines]
    rule = f"Rule: {finding.rule} Intervals are {confidence_text(finding.confidence)}."
    shipped = [_SHIPPED_NOTE] if finding._any_shipped(finding.measurements) else []
    title = f'Claim: "{finding.statement}" {finding.verdict}.'
    return Display(title, table, [finding.conclusion, rule, *shipped])


def _brief(finding: Finding, width: int, lines: int = _ANSWER_LINES) -> list[Line]:
    claim = [(line, "cyan") for line in wrapped(f'Claim: "{finding.statement}"', width)]
    return claim + [(line, "") for line in wrapped(answer_of(finding, lines), width, "  ")]


def _overview_note(findings: Collection[Finding]) -> str:
    level = confidence_text(next(iter(findings)).confidence)
    note = f"Of the players that we tried; ± is a {level} interval."
    any_shipped = any(each._any_shipped(_examples(each)) for each in findings)
    return f"{note} {_SHIPPED_NOTE}" if any_shipped else note


def _cells(row: _Row, shipped: Collection[Series]) -> Cells:
    return {
        "rules": row.case.rules,
        "draw": row.case.draw,
        "sight": "clairvoyant" if row.case.clairvoyant else "fair",
        "player": row.subject + (_SHIPPED_MARK if row.case in shipped else ""),
        "deals": ", ".join(dict.fromkeys(count_text(each.deals) for each in row.measurements)),
        **{each.measure: each.text for each in row.measurements},
        "verdict": row.verdict,
    }
