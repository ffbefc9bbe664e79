"""Running until intervals are narrow enough.

Results are judged only at checkpoints fixed in advance, each time on every deal up to the
checkpoint, so where play stops cannot depend on the workers' timing.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from golfsim.common.notices import log_warning
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import short_count
from golfsim.game.deals.numbers import difference, intersection
from golfsim.game.scoring import Objective
from golfsim.results.analysis.paired import PairedCounts, paired_with_one
from golfsim.results.analysis.results import Results
from golfsim.results.store.series import Series
from golfsim.results.store.store import Store
from golfsim.runner.experiment import Assignment, Experiment
from golfsim.runner.runner import Runner

_STEPS = (100, 125, 160, 200, 250, 320, 400, 500, 640, 800)
_QUIET_SECONDS = 0.5
_ENOUGH_TO_FORECAST = 100_000


def checkpoints() -> Iterator[int]:
    """The numbers of deals at which play may stop: from 1,000, ten to each power of ten."""
    return (step * 10**power for power in count(1) for step in _STEPS)


def run_to_precision(runner: Runner, experiment: Experiment, precision: float) -> None:
    """Play on until no interval reaches further than `precision`, or the deals run out."""
    assignments, measure = experiment.assignments, experiment.measure
    intervals = _Intervals(runner.store, experiment.baseline, measure)
    reached: list[Assignment] = []
    is_slow = False
    for checkpoint in checkpoints():
        stage = [_up_to(checkpoint, assignment, runner.store) for assignment in assignments]
        if stage == reached:
            continue
        reached, started = stage, time.monotonic()
        replace(runner, progress=runner.progress and is_slow).fulfil(stage)
        is_slow |= time.monotonic() - started > _QUIET_SECONDS
        widths = {series: each.half_width for series, each in intervals.of(stage).items()}
        too_wide = {series for series, width in widths.items() if not width <= precision}
        growing = {
            whole.series for whole, part in zip(assignments, stage, strict=True) if whole != part
        }
        played, widest = max(len(assignment.deals) for assignment in stage), max(widths.values())
        status = f"At {played:,} deals the widest interval is {_margin(widest, measure)}"
        if not too_wide & growing:
            runner.say(f"{status}.")
            for series in filter(too_wide.__contains__, widths):
                log_warning(
                    f"The deals ran out with {series} at {_margin(widths[series], measure)}, "
                    f"short of {_margin(precision, measure)}. Allow more deals."
                )
            return
        if played >= _ENOUGH_TO_FORECAST or is_slow:
            forecast = int(
                played * (max(map(widths.__getitem__, too_wide & growing)) / precision) ** 2
            )
            runner.check_room([replace(each, deals=each.deals[:forecast]) for each in assignments])
            if is_slow:
                runner.say(f"{status}; it should take about {short_count(forecast)}.")


def _margin(half_width: float, measure: Objective) -> str:
    return f"+/- {measure.scale * half_width:.3g} {measure.unit}"


def _up_to(checkpoint: int, assignment: Assignment, store: Store) -> Assignment:
    """An assignment cut at a checkpoint, or further on if the store had already got there."""
    earlier = store.requested(assignment.series) if assignment.series in store.entries else []
    reached = next((deals.stop for deals in earlier if assignment.deals.start in deals), 0)
    return replace(
        assignment, deals=assignment.deals[: max(checkpoint, reached - assignment.deals.start)]
    )


class _Intervals:
    """The intervals that reports will print. Paired rows are read only once."""

    def __init__(self, store: Store, baseline: str | None, measure: Objective) -> None:
        self._store, self._baseline, self._measure = store, baseline, measure
        self._paired: dict[Series, PairedCounts] = {}

    def of(self, assignments: list[Assignment]) -> dict[Series, Estimate]:
        every = [assignment.series for assignment in assignments]
        if self._baseline is None:
            results = Results(self._store)
            return {each: results.mean(each, self._measure) for each in every}
        own = {(each.rules, each.draw): each for each in every if each.player == self._baseline}
        return {
            series: self._difference(series, own[series.rules, series.draw])
            for series in every
            if series.player != self._baseline
        }

    def _difference(self, series: Series, baseline: Series) -> Estimate:
        before = self._paired.get(series)
        shared = intersection(self._store.with_games(series), self._store.with_games(baseline))
        if new := difference(shared, before.ranges if before else []):
            [pair] = paired_with_one([(self._store, series)], (self._store, baseline), new)
            table = pair.table + (before.table if before else 0)
            self._paired[series] = replace(pair, ranges=shared, table=table)
        return self._paired[series].difference(self._measure)
