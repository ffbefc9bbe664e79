"""Playing whatever a store lacks: to start, resume, top up, or run to a precision."""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from golfsim.common.errors import InputError
from golfsim.common.notices import log_warning, showing_progress, showing_status
from golfsim.common.text import listed, paragraph, short_count
from golfsim.game.deals.decks import Deck
from golfsim.game.deals.lists import deck_text
from golfsim.game.deals.numbers import difference, intersection, total
from golfsim.game.scoring import Objective
from golfsim.results.analysis.paired import PairedCounts, paired_with_one, shared_games
from golfsim.results.analysis.results import Results
from golfsim.results.store import reloading
from golfsim.results.store.folder import FolderStore, FolderWriter, writing
from golfsim.results.store.manifest import LISTED_DEALS, MANIFEST
from golfsim.results.store.series import Series
from golfsim.results.store.store import Entry, Goal, Store, check_poolable
from golfsim.runner.experiment import Assignment, Experiment
from golfsim.runner.tasks import DealRefused, Job, Needs, PlayerFailed, Threads, Workers, plan

BYTES_A_GAME, BYTES_A_FILE = 1, 4096
_WORTH_KEEPING_SECONDS = 60
_STEPS = (100, 125, 160, 200, 250, 320, 400, 500, 640, 800)
_QUIET_SECONDS = 0.5
_ENOUGH_TO_FORECAST = 100_000
_PATHS = {
    "vector": "compiled to play many games at once",
    "scalar": "compiled to play one game at a time",
    "batch": "scoring the positions of many games at once",
    "python": "not compiled, and so slow",
    "exact": "solving each deal",
}


@dataclass(frozen=True)
class Runner:
    store: Store
    deck: Deck
    workers: Workers
    progress: bool

    def fulfil(self, assignments: list[Assignment]) -> None:
        """Record some assignments in the store, and play what it lacks of them."""
        needs = self.needs(assignments)
        self.check_room(needs)
        entries: list[Entry] = []
        files: dict[str, bytes] = {}
        for assignment in assignments:
            series, player, (spec, sources) = assignment.series, assignment.player, assignment.spec
            folder = reloading.sources_folder(sources)
            kept = {Path(name).name: text.encode() for name, text in sources.items()}
            files |= {f"{folder}/{name}": data for name, data in kept.items()}
            rows = [assignment.deals] if assignment.keeps_rows else []
            path, probe = player.engine(series.variant).path, tuple[str, ...]()
            if assignment.is_plugin and self.store.folder:
                reloading.trust(kept)
                known = self.store.entries.get(series)
                probe = (known and known.probe) or reloading.probe_of(player, series.variant)
            entries.append(Entry(series, [assignment.deals], rows, path, spec, folder, probe))
        out = self.store.folder
        if self.deck.listed and out and not (out / LISTED_DEALS).exists():
            files[LISTED_DEALS] = deck_text(self.deck).encode()
        self.store.request(entries, files)
        self.store.live_deck = self.deck
        self.store.live_players |= {each.player.name: each.player for each in assignments}
        if needs:
            self._play(needs)
        else:
            self.say("Those deals have all been played already.")

    def say(self, notice: str) -> None:
        if self.progress:
            print(paragraph(notice), file=sys.stderr)

    def needs(self, assignments: list[Assignment]) -> Needs:
        by_series = defaultdict(list)
        for assignment in assignments:
            by_series[assignment.series].append(assignment)
        needs: Needs = {}
        for series, asked in by_series.items():
            counted, with_rows = self.store.completed(series), self.store.with_rows(series)
            rows = difference([each.deals for each in asked if each.keeps_rows], with_rows)
            counts = difference([each.deals for each in asked], [*counted, *rows])
            # A chunk that straddled the edge of what is counted could not be added to it.
            cut = [*intersection(rows, counted), *difference(rows, counted)]
            player = asked[0].player
            speed = reloading.speed_of(player, series.variant)
            if counts and not counted and asked[0].is_plugin:
                # Counts cannot be cut later, so a small first chunk is kept to check it by.
                size = reloading.sample_size(speed, is_plugin=True)
                counts[:1] = filter(None, [counts[0][:size], counts[0][size:]])
            for keeps_rows, ranges in ((True, cut), (False, counts)):
                if ranges:
                    job = Job(series, player, speed, keeps_rows)
                    needs[job] = sorted(ranges, key=lambda deals: deals.start)
        return needs

    def check_room(self, needs: Needs) -> None:
        """Refuse work whose rows might not fit."""
        wanted = sum(
            total(ranges) * (BYTES_A_GAME + BYTES_A_FILE / job.chunk_size(self.deck))
            for job, ranges in needs.items()
            if job.keeps_rows
        )
        if wanted > (free := self.store.free_bytes()):
            room = "disk space" if self.store.folder else "memory"
            raise InputError(
                f"The per-game rows would need up to {wanted / 1e9:,.2f} GB of {room}, and "
                f"{free / 1e9:,.2f} GB is free. Use --no-rows, or fewer deals."
            )

    def _play(self, needs: Needs) -> None:
        speeds = {job.series: job.speed for job in needs}
        all_games = sum(map(total, needs.values()))
        all_work = sum(total(ranges) / job.speed for job, ranges in needs.items())
        stored, in_hand, started = Counter[Series](), self.workers.in_hand, time.perf_counter()
        with showing_progress(self.progress) as report:
            report(0, f"Playing {_games_text(all_games)} games")
            # Players that need much memory go last, and hold back only their own workers.
            for memory in sorted({job.memory for job in needs}):
                group = {job: needs[job] for job in needs if job.memory == memory}
                with closing(self.workers.play(plan(self.deck, group), memory)) as results:
                    for finished in results:
                        for series, chunk, rows in finished:
                            self.store.add(series, chunk, rows)
                            stored[series] += len(chunk.deals)
                            in_hand.pop((series, chunk.deals), None)
                        counts = [*stored.items(), *((x[0], n) for x, n in in_hand.copy().items())]
                        games = sum(n for _, n in counts)
                        work = sum(n / speeds[x] for x, n in counts)
                        seconds = time.perf_counter() - started
                        status = f"Played {_games_text(games)} of {_games_text(all_games)} games"
                        status += f", {short_count(games / seconds)} a second"
                        # A fast player's first games say nothing of how long a slow one will take.
                        is_telling = work > min(1, all_work / 100) or len(speeds) == 1
                        report(work / all_work * is_telling if games < all_games else 1, status)
        self.say(f"{status}, in {seconds:.1f} s.")


def _games_text(count: int) -> str:
    return f"{count:,}" if count < 10**6 else short_count(count)


def run_experiment(experiment: Experiment, progress: bool = False) -> Results:
    """Compile the players, check the folder and the workers, and only then open the store."""
    deck, out = experiment.deck, experiment.out
    stored = FolderStore.read(out) if out and (out / MANIFEST).exists() else None
    experiment = experiment.continuing(stored) if stored else experiment
    empty, assignments = Store(deck.identity, deck.seed, game=deck.game), experiment.assignments
    asked = [each.series for each in assignments]
    with showing_status("Compiling", progress):
        notices = _path_notices(assignments)
    if stored:
        check_poolable(stored, empty, asked)
        players = {each.series.player: each.player for each in assignments}
        # Every series of a player is checked, as those not asked for will share its tables.
        with showing_status("Checking the stored games", progress):
            for series in (each for each in stored.series if each.player in players):
                reloading.check_reproduces(stored, series, players[series.player], deck)
    opening = writing(out, empty, asked) if out else nullcontext(empty)
    with _workers(experiment) as workers, opening as store:
        runner = Runner(store, deck, workers, progress)
        for notice in notices:
            runner.say(notice)
        earlier, goal, started = set(store.series), store.goal, time.monotonic()
        try:
            if experiment.precision is None:
                runner.fulfil(assignments)
                if goal and experiment.resumes:
                    _run_to_precision(runner, experiment.towards(goal, store), goal.precision)
            else:
                _run_to_precision(runner, experiment, experiment.precision)
        except PlayerFailed as failure:
            # The mended player will have a new identity, which its old results would shut out.
            if isinstance(store, FolderWriter):
                is_brief = time.monotonic() - started < _WORTH_KEEPING_SECONDS
                new, store.goal = [each for each in store.series if each not in earlier], goal
                store.withdraw(each for each in new if is_brief or each.player == failure.args[1])
            raise
        except DealRefused as refusal:
            if out and any(store.chunks.values()):
                raise DealRefused(f"{refusal} The games played so far are kept in {out}.") from None
            raise
    return Results(store).judged(experiment.objective, experiment.scoring)


def _workers(experiment: Experiment) -> AbstractContextManager[Workers]:
    if experiment.scheduler is None:
        return Threads(experiment.workers)
    from golfsim.runner.cluster import cluster

    plugins = {each.series: each.player for each in experiment.assignments if each.is_plugin}
    return cluster(experiment.scheduler, plugins)


def _path_notices(assignments: Iterable[Assignment]) -> list[str]:
    """How each player will be played, and why no faster."""
    paths: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for assignment in assignments:
        engine = assignment.player.engine(assignment.variant)
        paths[engine.path, engine.reason][assignment.series.player] = None
    notices = []
    for (path, reason), names in paths.items():
        notices.append(f"{listed(names)}: {path} path, {_PATHS[path]}.")
        if reason:
            notices.append(f"Why not faster: {reason}.")
    return notices


def checkpoints() -> Iterator[int]:
    """The numbers of deals at which play may stop: from 1,000, ten to each power of ten."""
    return (step * 10**power for power in count(1) for step in _STEPS)


def _run_to_precision(runner: Runner, experiment: Experiment, precision: float) -> None:
    """Play on until no interval reaches further than `precision`, or the deals run out.

    They are judged only at fixed checkpoints, so where play stops cannot depend on timing.
    """
    assignments, measure, store = experiment.assignments, experiment.measure, runner.store
    caps = [(store.key(x.series), x.deals[0], x.deals[-1], x.rows) for x in assignments]
    aim = experiment.objective.name, experiment.scoring
    store.goal = Goal(precision, experiment.baseline, *aim, caps)
    paired: dict[Series, PairedCounts] = {}
    reached: list[Assignment] = []
    is_slow = False
    for checkpoint in checkpoints():
        stage = [_up_to(checkpoint, assignment, store) for assignment in assignments]
        if stage == reached:
            continue
        reached, started = stage, time.monotonic()
        replace(runner, progress=runner.progress and is_slow).fulfil(stage)
        is_slow |= time.monotonic() - started > _QUIET_SECONDS
        widths = _widths(store, experiment, paired)
        too_wide = {series for series, width in widths.items() if not width <= precision}
        growing = {
            whole.series for whole, part in zip(assignments, stage, strict=True) if whole != part
        }
        played, widest = max(len(each.deals) for each in stage), max(widths, key=widths.__getitem__)
        sample = paired[widest].deals if paired else total(store.completed(widest))
        of = f" of a difference from {experiment.baseline}" if experiment.baseline else ""
        reach = _margin(widths[widest], measure)
        status = f"At {sample:,} deals the widest interval{of} is {reach}"
        if not too_wide & growing:
            runner.say(f"{status}.")
            for series in filter(too_wide.__contains__, widths):
                log_warning(
                    f"The deals ran out with {series} at {_margin(widths[series], measure)}, "
                    f"short of {_margin(precision, measure)}. Allow more deals."
                )
            store.goal = None
            store.request([], {})  # The manifest is written again, without it.
            return
        if played >= _ENOUGH_TO_FORECAST or is_slow:
            excess = max(widths[series] for series in too_wide & growing) / precision
            forecast = int(played * excess**2)
            likely = [replace(each, deals=each.deals[:forecast]) for each in assignments]
            runner.check_room(runner.needs(likely))
            if is_slow:
                runner.say(f"{status}; it should take about {short_count(forecast)}.")


def _margin(reach: float, measure: Objective) -> str:
    return f"+/- {measure.scale * reach:.3g} {measure.unit}"


def _up_to(checkpoint: int, assignment: Assignment, store: Store) -> Assignment:
    """An assignment cut at a checkpoint, or further on if the store had already got there."""
    entry = store.entries.get(assignment.series)
    earlier = entry.requested if entry else []
    reached = next((deals.stop for deals in earlier if assignment.deals.start in deals), 0)
    count = max(checkpoint, reached - assignment.deals.start)
    return replace(assignment, deals=assignment.deals[:count])


def _widths(
    store: Store, experiment: Experiment, paired: dict[Series, PairedCounts]
) -> dict[Series, float]:
    """How far the intervals of reports will reach. `paired` keeps rows from being read twice."""
    every, measure = [each.series for each in experiment.assignments], experiment.measure
    if experiment.baseline is None:
        results = Results(store)
        return {each: results.mean(each, measure).reach for each in every}
    bases = {each.variant: each for each in every if each.player == experiment.baseline}
    for series in (each for each in every if each not in bases.values()):
        base = bases[series.variant]
        before = paired.get(series) or PairedCounts.empty(series, base, [])
        shared = shared_games(store, series, store, base)
        [new] = paired_with_one([(store, series)], (store, base), difference(shared, before.ranges))
        paired[series] = replace(new, ranges=shared, table=new.table + before.table)
    return {series: pair.difference(measure).reach for series, pair in paired.items()}
