"""Playing whatever a run lacks. Starting, resuming and topping up are all this one operation."""

import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from golfsim.deals.deal_list import format_deal_list
from golfsim.deals.decks import Deck
from golfsim.deals.ranges import difference, intersection, total
from golfsim.errors import InputError
from golfsim.execution.cluster import cluster
from golfsim.execution.recording import PlayerFailed
from golfsim.execution.tasks import Job, Needs, chunk_size, plan
from golfsim.execution.threads import Workers, threads
from golfsim.experiments.experiment import Experiment, Request
from golfsim.progress import showing_progress, showing_status
from golfsim.store.chunks import covered, short_hash
from golfsim.store.folder_writer import FolderWriter, writing
from golfsim.store.rerun import LISTED_DEALS
from golfsim.store.run import Entry, Run
from golfsim.store.series import Series
from golfsim.text import short_count

BYTES_A_GAME, BYTES_A_FILE = 1, 4096
_WORTH_KEEPING_SECONDS = 60


@dataclass(frozen=True)
class Runner:
    store: Run
    deck: Deck
    workers: Workers
    progress: bool

    def fulfil(self, requests: list[Request]) -> None:
        """Record some requests in the store, and play what it lacks of them."""
        needs = self._needs(requests)
        self._check_room(needs)
        entries: list[Entry] = []
        files: dict[str, bytes] = {}
        for request in requests:
            recipe, sources = request.player.recipe()
            folder = f"players/{short_hash(sorted(sources.items()))}" if sources else ""
            files |= {
                f"{folder}/{Path(name).name}": text.encode() for name, text in sources.items()
            }
            rows = [request.deals] if request.keeps_rows else []
            path = request.player.engine(request.variant).path
            entries.append(Entry(request.series, [request.deals], rows, path, recipe, folder))
        out = self.store.folder
        if self.deck.listed and out and not (out / LISTED_DEALS).exists():
            files[LISTED_DEALS] = format_deal_list(self.deck.listed).encode()
        self.store.request(entries, files)
        self.store.live_deck = self.deck
        self.store.live_players |= {each.player.name: each.player for each in requests}
        if needs:
            self._play(needs)
        else:
            self.say("Those deals have all been played already.")

    def say(self, notice: str) -> None:
        if self.progress:
            print(notice, file=sys.stderr)

    def _needs(self, requests: list[Request]) -> Needs:
        by_series = defaultdict(list)
        for request in requests:
            by_series[request.series].append(request)
        needs: Needs = {}
        for series, asked in by_series.items():
            is_known = series in self.store.entries
            counted = self.store.completed(series) if is_known else []
            with_rows = covered(self.store.rows_chunks(series)) if is_known else []
            rows = difference([each.deals for each in asked if each.keeps_rows], with_rows)
            counts = difference([each.deals for each in asked], [*counted, *rows])
            # A chunk that straddled the edge of what is counted could not be added to it.
            cut = [*intersection(rows, counted), *difference(rows, counted)]
            for keeps_rows, ranges in ((True, cut), (False, counts)):
                if ranges:
                    job = Job(series, asked[0].player, asked[0].speed, keeps_rows)
                    needs[job] = sorted(ranges, key=lambda deals: deals.start)
        return needs

    def check_room(self, requests: list[Request]) -> None:
        """Refuse requests whose rows might not fit."""
        self._check_room(self._needs(requests))

    def _check_room(self, needs: Needs) -> None:
        wanted = sum(
            total(ranges) * (BYTES_A_GAME + BYTES_A_FILE / chunk_size(job, self.deck))
            for job, ranges in needs.items()
            if job.keeps_rows
        )
        if wanted > (free := self.store.free_bytes()):
            place = "disk space" if self.store.folder else "memory"
            raise InputError(
                f"The per-game rows would need up to {wanted / 1e9:,.2f} GB of {place}, and "
                f"{free / 1e9:,.2f} GB is free. Use --no-rows (--no-games), or fewer deals."
            )

    def _play(self, needs: Needs) -> None:
        speeds = {job.series: job.speed for job in needs}
        all_games = sum(map(total, needs.values()))
        all_work = sum(total(ranges) / job.speed for job, ranges in needs.items())
        games, work, started = 0, 0.0, time.perf_counter()
        with showing_progress(self.progress) as report:
            report(0, f"Playing {short_count(all_games)} games")
            # Players that need much memory go last, and hold back only their own workers.
            for memory in sorted({job.player.worker_memory for job in needs}):
                group = {job: needs[job] for job in needs if job.player.worker_memory == memory}
                with closing(self.workers.play(plan(self.deck, group), memory)) as results:
                    for series, chunk, rows in results:
                        self.store.add(series, chunk, rows)
                        games += len(chunk.deals)
                        work += len(chunk.deals) / speeds[series]
                        seconds = time.perf_counter() - started
                        status = "Played {} of {} games, {} a second".format(
                            *map(short_count, (games, all_games, games / seconds))
                        )
                        report(work / all_work if games < all_games else 1, status)
        self.say(f"{status}, in {seconds:.1f} s.")


def open_store(out: Path | None, empty: Run, series: list[Series]) -> AbstractContextManager[Run]:
    """An empty run itself, or a folder for the same deals."""
    return writing(out, empty, series) if out else nullcontext(empty)


@contextmanager
def running(experiment: Experiment, progress: bool) -> Iterator[Runner]:
    """Compile the players, reach the workers and only then open the store."""
    deck, series = experiment.deck, [request.series for request in experiment.requests]
    with showing_status("Compiling", progress):
        paths = _paths(experiment.requests)
    scheduler = experiment.scheduler
    with (
        threads(experiment.workers) if scheduler is None else cluster(scheduler) as workers,
        open_store(experiment.out, Run(deck.identity, deck.seed, game=deck.game), series) as store,
    ):
        runner = Runner(store, deck, workers, progress)
        for (path, reason), names in paths.items():
            runner.say(f"{', '.join(names)}: {path} path{f' ({reason})' if reason else ''}")
        earlier, started = set(store.series), time.monotonic()
        try:
            yield runner
        except PlayerFailed as failure:
            # The mended player will have a new identity, which its old results would shut out.
            if isinstance(store, FolderWriter):
                is_brief = time.monotonic() - started < _WORTH_KEEPING_SECONDS
                new = [each for each in store.series if each not in earlier]
                store.withdraw(each for each in new if is_brief or each.player == failure.args[1])
            raise


def _paths(requests: Iterable[Request]) -> dict[tuple[str, str], dict[str, None]]:
    """The names of the players that take each path, for each reason."""
    paths: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for request in requests:
        engine = request.player.engine(request.variant)
        paths[engine.path, engine.reason][request.player.name] = None
    return paths
