"""A tested claim, and the evidence."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from golfsim.common.shown import Shown, worded
from golfsim.results.store.series import Series
from golfsim.studies.claims.measurements import Measurement

COLUMNS = [
    "claim", "rules", "draw", "player", "subject", "clairvoyant", "measure",
    "value", "low", "high", "confidence", "deals", "shipped", "verdict",
]  # fmt: skip


@dataclass(frozen=True, repr=False)
class Finding(Shown, by="studies.claims.words:finding_display"):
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
        return str(worded("studies.claims.words:verdict_of", self))

    @property
    def conclusion(self) -> str:
        """The same in full."""
        return str(worded("studies.claims.words:conclusion_of", self))
