"""A tested claim, its evidence, and the words for both.

The evidence is a row for each player (or tip) and set of rules, with a verdict each. The words sum
those rows up at three lengths:

    verdict      Holds for tallest under no-wrap, and for no player tried under strict
    answer       that, then a few figures: "tallest wins 2.60% ±0.01 under no-wrap ..."
    conclusion   Holds under no-wrap/any: tallest, casual.

The first two speak of the lead: the row that says most about how people play.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from golfsim.common.display import Display, Line, Picture, Shown, wrapped
from golfsim.common.numbers import brief_text, confidence_text
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import SCREEN_WIDTH, count_text, listed, shortened
from golfsim.game.rules import PAIRS
from golfsim.results.naming import RULES_BY_FAME, sighted
from golfsim.results.store.series import Series

Verdict = Literal["holds", "fails", "not resolved", "helps", "hurts", "negligible"]
"""The last three are for a tip."""

COLUMNS = [
    "claim", "rules", "draw", "player", "subject", "clairvoyant", "measure",
    "value", "low", "high", "confidence", "deals", "shipped", "verdict",
]  # fmt: skip

_TITLE = "What is claimed about Golf, and what golfsim measures"
_SHIPPED_NOTE = "* Shipped, and not run now."
_TYPICAL_PLAYER = "tallest"  # The commonest tip stands for how people play.
_ANSWER_LINES, _LINES_AMONG_ALL, _SCREEN_LINES = 3, 2, 40
_MOST_EXAMPLES, _LONGEST_SUBJECT = 3, 34


@dataclass(frozen=True)
class Measurement:
    """A row of the evidence."""

    case: Series
    subject: str  # Who or what is measured: a player, or a tip on a baseline.
    measure: str
    estimate: Estimate
    deals: int
    verdict: Verdict
    is_shipped: bool
    with_wrap: "Measurement | None" = None  # If the verdict rests on that too.

    @property
    def figures(self) -> dict[str, "Measurement"]:
        """Those that the verdict rests on, by their headings."""
        return {self.measure: self} | ({"with wrap": self.with_wrap} if self.with_wrap else {})

    @property
    def text(self) -> str:
        if self.measure == "median strokes":
            return " to ".join(dict.fromkeys(f"{end:g}" for end in self.estimate[1:]))
        percent = self.measure in ("win rate", "wins gained", "chance")
        signed = self.measure in ("wins gained", "strokes saved")
        return brief_text(self.estimate, percent=percent, signed=signed)

    @property
    def supports(self) -> bool:
        return self.verdict in ("holds", "helps")

    @property
    def who(self) -> str:
        return sighted(shortened(self.subject, _LONGEST_SUBJECT), self.case.clairvoyant)

    def differs_only_in_rules(self, other: "Measurement") -> bool:
        return (self.subject, self.case.draw) == (other.subject, other.case.draw)


@dataclass(frozen=True, repr=False)
class Finding(Shown):
    """One claim, the rule that judges it, and the evidence. A notebook shows it as a table."""

    name: str
    statement: str
    rule: str
    confidence: float
    measurements: list[Measurement]
    figure: str  # How a sentence gives a `{subject}` and its `{values}`.

    @property
    def table(self) -> pd.DataFrame:
        """One row for each estimate, with its interval, sample size and verdict."""
        rows = [
            (
                *(self.name, row.case.rules, row.case.draw, row.case.player, row.subject),
                *(row.case.clairvoyant, measure, *each.estimate, self.confidence),
                *(each.deals, each.is_shipped, row.verdict),
            )
            for row in self.measurements
            for measure, each in row.figures.items()
        ]
        return pd.DataFrame(rows, columns=COLUMNS)

    @property
    def verdict(self) -> str:
        """For whom the claim holds, and under which rules, in a few words."""
        rows = sorted(self.measurements, key=_priority)
        supporting = [row for row in rows if row.supports]
        against = [row for row in rows if not row.supports and row.verdict != "not resolved"]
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
        verdicts = {row.verdict for row in self.measurements}
        if not verdicts:
            return "Not resolved: these results hold nothing that bears on it."
        if verdicts == {"not resolved"}:
            return "Not resolved: the samples are too small to decide."
        if verdicts == {"holds"}:
            return "Holds for every player and rule tested."
        named = ["holds"] if verdicts & {"holds", "fails"} else ["helps", "hurts"]
        named += verdicts & {"not resolved"}
        return " ".join(_subjects_with(verdict, self.measurements) for verdict in named)

    def display(self) -> Picture:
        """Brief as text, and in a notebook the whole table."""
        brief = "\n".join(text for text, _ in _brief(self, answer_of(self), SCREEN_WIDTH))
        return Picture(brief, evidence_display(self).html())


def _priority(row: Measurement) -> tuple[object, ...]:
    """Sorts first the rows that say most: fair, in the claim's favour, and of everyday play."""
    is_typical = row.subject == _TYPICAL_PLAYER or row.subject.endswith(f" on {_TYPICAL_PLAYER}")
    fame = RULES_BY_FAME.index(row.case.rules)
    return row.case.clairvoyant, not row.supports, not is_typical, row.case.draw, fame


def _under(rows: list[Measurement]) -> str:
    """Such as " under strict or wrap". Pyramid has no end rule to name."""
    rules = list(dict.fromkeys(row.case.rules for row in rows if row.case.rules != PAIRS))
    return f" under {' or '.join(listed(rules).rsplit(' and ', 1))}" if rules else ""


def _exception(supporting: list[Measurement], against: list[Measurement]) -> str:
    """The broadest thing to say against a claim that holds for the first of `supporting`."""
    lead, held_under = supporting[0], {row.case.rules for row in supporting}
    if for_nobody := [row for row in against if row.case.rules not in held_under]:
        return f", and for no player tried{_under(for_nobody)}"
    if other_rules := [row for row in against if row.differs_only_in_rules(lead)]:
        return f", not{_under(other_rules)}"
    if other_subjects := [row for row in against if row.subject != lead.subject]:
        return f", not for {other_subjects[0].who}{_under(other_subjects[:1])}"
    return ""


def _subjects_with(verdict: str, rows: list[Measurement]) -> str:
    """Such as "Helps under wrap/any: king-ace on random; under strict/any: ..."."""
    by_rules: dict[str, list[str]] = {}
    for row in (each for each in rows if each.verdict == verdict):
        by_rules.setdefault(f"{row.case.rules}/{row.case.draw}", []).append(row.who)
    places = "; ".join(f"under {rules}: {', '.join(names)}" for rules, names in by_rules.items())
    return f"{verdict.capitalize()} {places or 'in no case tested'}."


def answer_of(finding: Finding, lines: int = _ANSWER_LINES) -> str:
    """The verdict and the lead's figures, with as many under other rules as fit the lines."""
    if not finding.measurements:
        return finding.conclusion
    lead, *others = sorted(finding.measurements, key=_priority)
    others = [row for row in others if row.differs_only_in_rules(lead)]
    others.sort(key=lambda row: row.verdict == lead.verdict)  # Another verdict says more.
    # A figure that two rows share, such as the rate with wrap, is given once.
    by_rules = {each.case.rules: each for row in (lead, *others) for each in row.figures.values()}
    for count in reversed(range(len(lead.figures), _MOST_EXAMPLES + 1)):
        answer = _answer(finding, list(by_rules.values())[:count])
        if len(wrapped(answer, SCREEN_WIDTH, "  ")) <= lines:
            break
    return answer


def _answer(finding: Finding, examples: list[Measurement]) -> str:
    case, counts = examples[0].case, [each.deals for each in examples]
    subject = shortened(examples[0].subject, _LONGEST_SUBJECT)
    subject += "*" * any(each.is_shipped for each in examples)
    values = listed(f"{each.text} under {each.case.rules}" for each in examples)
    figure = finding.figure.format(subject=subject, values=values.removesuffix(f" under {PAIRS}"))
    draw = f"draw {case.draw}, " if case.variant.must_play else ""
    deals = " to ".join(dict.fromkeys(map(count_text, (min(counts), max(counts)))))
    return f"{finding.verdict}: {figure} ({draw}{deals} deals)."


def overview(findings: Collection[Finding], width: int) -> list[Line]:
    """Every claim on one screen. If they overflow it, the longest answers lose their figures."""

    def lines(room: int) -> Iterator[Line]:
        for finding, answer in zip(findings, answers.values(), strict=True):
            yield from _brief(finding, answer, room)
        yield from ((line, "") for line in wrapped(_note(findings, answers.values()), room))

    answers = {each.name: answer_of(each, _LINES_AMONG_ALL) for each in findings}
    for finding in sorted(findings, key=lambda each: -len(answers[each.name])):
        if len(list(lines(max(width, SCREEN_WIDTH)))) > _SCREEN_LINES:
            answers[finding.name] = f"{finding.verdict}."
    return list(lines(width))


def overview_table(findings: Collection[Finding]) -> Display:
    """The same for a page."""
    rows = [{"claim": f'"{each.statement}"', "we find": answer_of(each)} for each in findings]
    return Display(_TITLE, rows, [_note(findings, [row["we find"] for row in rows])])


def _brief(finding: Finding, answer: str, width: int) -> list[Line]:
    claim = [(line, "cyan") for line in wrapped(f'Claim: "{finding.statement}"', width)]
    return claim + [(line, "") for line in wrapped(answer, width, "  ")]


def _note(findings: Collection[Finding], answers: Collection[str]) -> str:
    level = confidence_text(next(iter(findings)).confidence)
    note = f"Of the players that we tried; ± is a {level} interval."
    has_shipped = any(row.is_shipped for each in findings for row in each.measurements)
    return f"{note} {_SHIPPED_NOTE}" if has_shipped and "*" in "".join(answers) else note


def evidence_display(finding: Finding) -> Display:
    """One claim's rows, with its conclusion and rule beneath."""
    rows = finding.measurements
    blanks = {measure: "" for row in rows for measure in row.figures}  # A row may lack some.
    table = [
        {
            "rules": row.case.rules,
            "draw": row.case.draw,
            "sight": "clairvoyant" if row.case.clairvoyant else "fair",
            "player": row.subject + "*" * row.is_shipped,
            "deals": ", ".join(dict.fromkeys(count_text(x.deals) for x in row.figures.values())),
            **blanks | {measure: each.text for measure, each in row.figures.items()},
            "verdict": row.verdict,
        }
        for row in rows
    ]
    rule = f"Rule: {finding.rule} Intervals are {confidence_text(finding.confidence)}."
    shipped = [_SHIPPED_NOTE] * any(row.is_shipped for row in rows)
    title = f'Claim: "{finding.statement}" {finding.verdict}.'
    return Display(title, table, [finding.conclusion, rule, *shipped])
