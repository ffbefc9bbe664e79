"""A tested claim, as a table of numbers and as people read it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import pandas as pd

from golfsim.reports.wording import chance_text, estimate_text, html_table, plus_minus_text
from golfsim.research.claims import verdicts
from golfsim.research.claims.measurements import Measurement
from golfsim.statistics.intervals import Estimate
from golfsim.store.series import Series
from golfsim.text import count_text

SHIPPED_MARK = "*"


def _percent_text(rate: Estimate) -> str:
    """Short enough for two to share a line."""
    return plus_minus_text(Estimate(*(100 * each for each in rate))).replace(" ", "% ")


_FORMS: dict[str, Callable[[Estimate], str]] = {
    "win rate": _percent_text,
    "with wrap": _percent_text,
    "wins gained": partial(estimate_text, percent=True, signed=True),
    "strokes saved": partial(estimate_text, signed=True),
    "win ratio": plus_minus_text,
    "chance": chance_text,
    "median strokes": lambda median: f"{median.value:g} ({median.low:g} to {median.high:g})",
}
COLUMNS = [
    "claim", "rules", "draw", "player", "subject", "clairvoyant", "measure",
    "value", "low", "high", "confidence", "deals", "shipped", "verdict",
]  # fmt: skip


@dataclass(frozen=True)
class Finding:
    """One claim, the rule that judges it, and the evidence. A notebook shows it as a table."""

    name: str
    statement: str
    rule: str
    confidence: float
    measurements: list[Measurement]
    shipped: Collection[Series]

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
    def text(self) -> pd.DataFrame:
        """The table in words, with one line for each case."""
        cases = groupby(self.measurements, key=lambda each: (each.case, each.subject))
        lines = pd.DataFrame([self._line(list(group)) for _, group in cases]).fillna("")
        return lines[sorted(lines.columns, key=lambda name: name == "verdict")]

    @property
    def conclusion(self) -> str:
        """For which rules and players the claim holds."""
        if not self.measurements:
            return "Not resolved: these results hold nothing that bears on it."
        found = {(each.case, each.subject): each.verdict for each in self.measurements}
        open_cases = sum(verdict == verdicts.UNRESOLVED for verdict in found.values())
        if open_cases == len(found):
            return "Not resolved: the samples are too small to decide."
        if set(found.values()) == {verdicts.HOLDS}:
            return f"Holds in every case tested ({len(found)})."
        is_effect = not {verdicts.HOLDS, verdicts.FAILS} & set(found.values())
        named = (verdicts.HELPS, verdicts.HURTS) if is_effect else (verdicts.HOLDS,)
        unresolved = f" Not resolved in {open_cases} of {len(found)} cases." * bool(open_cases)
        return " ".join(map(self._naming, named)) + unresolved

    @property
    def notes(self) -> list[str]:
        """What to print beneath the table."""
        notes = [self.conclusion, f"Rule: {self.rule} Intervals are {100 * self.confidence:g}%."]
        if any(each.case in self.shipped for each in self.measurements):
            notes.append(f"{SHIPPED_MARK} From the summaries shipped with golfsim, not run now.")
        return notes

    def _naming(self, verdict: str) -> str:
        subjects: dict[str, dict[str, None]] = {}
        for each in self.measurements:
            if each.verdict == verdict:
                name = each.subject + " (clairvoyant)" * each.case.clairvoyant
                subjects.setdefault(f"{each.case.rules}/{each.case.draw}", {})[name] = None
        places = "; ".join(f"under {key}: {', '.join(names)}" for key, names in subjects.items())
        return f"{verdict.capitalize()} {places or 'in no case tested'}."

    def _line(self, group: list[Measurement]) -> dict[str, Any]:
        case, counts = group[0].case, dict.fromkeys(count_text(each.deals) for each in group)
        return {
            "rules": case.rules,
            "draw": case.draw,
            "sight": "clairvoyant" if case.clairvoyant else "fair",
            "player": group[0].subject + SHIPPED_MARK * (case in self.shipped),
            "deals": ", ".join(counts),
            **{each.measure: _FORMS[each.measure](each.estimate) for each in group},
            "verdict": group[0].verdict,
        }

    def __repr__(self) -> str:
        return f"{self.statement}\n{self.conclusion}"

    def _repr_html_(self) -> str:
        return html_table(self.text, self.statement, self.notes)
