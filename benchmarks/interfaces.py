"""Every command and public function, in each kind of game, at a usual size and at ten times that.

A row has the CPU time of both on one core, after compiling. Beside it is the cost of each further
item, and that as a multiple of the same work in bulk. Commands run in this process, so starting
Python is left to `commands.py`. Name some words to run only the rows that have one.
"""

import argparse
import re
import shlex
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count
from pathlib import Path
from timeit import timeit
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
from click.testing import CliRunner
from measure import print_table

import golfsim
from golfsim.cli.main import golfsim as command_line
from golfsim.game.deals.decks import Deck

KINDS = ("golf", "tripeaks", "black-hole", "relaxed-pyramid")
"""Face-up columns, face-down slots, nothing hidden, and pairs."""

SEED = 20270103  # No code was tuned on its deals.
TIMED_ELSEWHERE = {"play", "history", "standing"}  # By table.py.
_names = count()


class Work(NamedTuple):
    """A call, or a command after a $, in which `n` is the size and other names are `Inputs`."""

    text: str
    usual: int
    in_bulk: str = ""  # The player whose engine does the same work on a block of deals.
    games: tuple[str, ...] = KINDS


GOLF = KINDS[:1]
WORK = [
    Work("run(players='tallest', **deals, workers=1)", 1_000_000, "tallest"),
    Work("run(players='tallest', **deals, out=new, workers=1)", 1_000_000, "tallest"),
    Work("run(players='winnable', **deals, workers=1)", 100, "winnable"),
    Work("run(players=heuristic(dig), **deals, workers=1)", 100_000, "tallest"),
    Work("run(players=evaluator(fewest), **deals, workers=1)", 100),
    Work("run(players=batch_evaluator(fewest), **deals, workers=1)", 20),
    Work("run(players=planner(leftmost), **deals, workers=1)", 10_000),
    Work("$ run --game {game} --rules {variant.rules} --deals {n} --out {new}", 10**6, "tallest"),
    Work("merge(*halves, out=new)", 100_000),
    Work("$ merge {halves[0]} {halves[1]} --out {new}", 100_000),
    Work("claims(only='win-rates', deals=n, workers=1)", 2000, games=GOLF),
    Work("$ claims --only win-rates --deals {n} --workers 1", 2000, games=GOLF),
    # Reading results.
    Work("str(load(folder))", 100_000),
    Work("$ report {folder} --details", 100_000),
    Work("str(compare(results))", 100_000, "tallest"),
    Work("$ compare {folder}", 100_000, "tallest"),
    Work("confirm(results, deals=n, workers=1)", 100_000, "tallest"),
    Work("round_summary(results), round_totals(results, 'first')", 100_000),
    Work("stroke_play(results, 'first', 'tallest')", 100_000),
    Work("match_play(results, 'first', 'tallest')", 100_000),
    Work("$ rounds {folder}", 100_000),
    Work("scorecard('tallest', game=game, holes=n)", 9),
    Work("win_rate_by(results, 'kings'), plot_win_rate_by(results, 'kings')", 100_000),
    Work("plot_win_rates(results), plot_mean_scores(results)", 100_000),
    Work("plot_distribution(results), plot_cumulative(results)", 100_000),
    Work("plot_differences(compare(results)), plot_round_totals(results)", 100_000),
    Work("plot_convergence(results, 'tallest')", 100_000),
    Work("plot_sweep(sweep)", 5),
    Work("save_plot(results, f'{new}.png')", 100_000),
    Work("$ plot {folder} --out {new}.png", 100_000),
    # Players.
    Work("[(load_player('tallest+random'), load_game(game)) for _ in range(n)]", 100),
    Work("[list_players() for _ in range(n)]", 1, games=GOLF),
    Work("$ players", 1, games=GOLF),
    Work("check_player('tallest', deals=n, game=game)", 1),
    Work("tune(heuristic(dig), game=game, budget=n, workers=1)", 200_000, "tallest"),
    Work("$ tune person --game {game} --budget {n} --workers 1", 100_000, "person"),
    Work("train(game, budget=n, workers=1)", 2000, games=KINDS[:2]),
    Work("$ train --game {game} --budget {n} --workers 1 --out {new}", 2000, games=KINDS[:2]),
    Work("explain('first', 'tallest', **deals, workers=1)", 500),
    Work("$ explain first --baseline tallest --game {game} --deals {n} --workers 1", 500),
    Work("moves('tallest', **deals)", 5000, "tallest"),
    Work("list(move_batches('tallest', **deals))", 5000, "tallest"),
    Work("positions('tallest', **deals)", 1000, "tallest"),
    Work("deal_features(**deals)", 10_000, "tallest"),
    Work("deal_ranks(n, game=game, seed=seed)", 100_000, "tallest"),
    # One board at a time.
    Work("[deal(i + 1, seed=seed, game=game) for i in range(n)]", 100),
    Work("$ deal --game {game} --deals {n} --seed {seed}", 1000),
    Work("[parse_board(format_board(x), game=game) for x in boards]", 10),
    Work("[read_board(x, game=game) for x in files]", 10),
    Work("[view_of(x, variant) for x in boards]", 100),
    Work("[(run_ends(x), longest_run(x)) for x in views]", 10, games=KINDS[:2]),
    Work("[expert_value(x) for x in views]", 10, games=KINDS[:2]),
    Work("[solve(x) for x in boards]", 20, "perfect"),
    Work("$ solve {files[0]} --game {game}", 1),
    Work("[odds(x, workers=1) for x in boards]", 1),
    Work("[odds_along(line, workers=1) for line in endings]", 1),
    Work("$ odds 1-{n} --game {game} --seed {seed} --workers 1", 1),
    Work("[str(replay(x, 'tallest')) for x in boards]", 1, "perfect"),
    Work("$ replay {files[0]} --game {game} --player tallest --fair", 1),
    # Design.
    Work("$ games {game}", 1),
    Work("grade(**deals, workers=1)", 20, "winnable"),
    Work("$ grade --game {game} --deals {n} --seed {seed} --workers 1", 20, "winnable"),
    Work("balance(game, deals=n, workers=1)", 10_000, "person"),
    Work("$ balance {game} --deals {n} --workers 1 --out {new}", 10_000, "person"),
]


def dig(play: golfsim.Play, bonus: int = 2) -> int:
    return play.height + bonus * (play.rank == golfsim.KING)


def fewest(view: Any) -> Any:
    return -view.cards_left


def leftmost(view: golfsim.View) -> int:
    return view.plays()[0] if view.has_play() else golfsim.DRAW


@dataclass(frozen=True)
class Inputs:
    """What a piece of work may name. Each is made before the clock starts."""

    game: str
    n: int
    seed: int = SEED

    @property
    def new(self) -> str:
        return f"new-{next(_names)}"

    @property
    def deals(self) -> dict[str, Any]:
        return {"game": self.game, "rules": self.variant.rules, "deals": self.n, "seed": self.seed}

    @property
    def variant(self) -> golfsim.Variant:
        return golfsim.Variant(game=self.game)

    @cached_property
    def folder(self) -> str:
        golfsim.run(players="first,tallest", **self.deals, out=(out := self.new))
        return out

    @property
    def results(self) -> golfsim.Results:
        return golfsim.load(self.folder)

    @cached_property
    def halves(self) -> list[str]:
        golfsim.run(players="first,tallest", **self.deals, start=self.n + 1, out=(out := self.new))
        return [self.folder, out]

    @cached_property
    def sweep(self) -> golfsim.Results:
        players = [f"person(skill={step / self.n})" for step in range(self.n)]
        return golfsim.run(players=players, **self.deals | {"deals": 1000})

    @cached_property
    def boards(self) -> list[golfsim.Position]:
        return [golfsim.deal(i + 1, seed=self.seed, game=self.game) for i in range(self.n)]

    @property
    def views(self) -> list[golfsim.View]:
        return [golfsim.view_of(each, self.variant) for each in self.boards]

    @cached_property
    def files(self) -> list[Path]:
        files = [Path(f"{self.new}.txt") for _ in self.boards]
        for file, board in zip(files, self.boards, strict=True):
            file.write_text(golfsim.format_board(board), encoding="utf-8")
        return files

    @cached_property
    def endings(self) -> list[list[golfsim.Position]]:
        """The last ten positions of some games."""
        lines = [[each] for each in self.boards]
        for line in lines:
            while legal := line[-1].legal_moves(self.variant):
                line.append(line[-1].after(legal[0], self.variant))
        return [line[-10:] for line in lines]


inputs_of = cache(Inputs)


def prepared(work: Work, inputs: Inputs) -> Callable[[], object]:
    words = set(re.findall(r"\w+", work.text))
    given = {name: getattr(inputs, name) for name in words & set(dir(inputs))}
    if work.text.startswith("$"):
        arguments = shlex.split(work.text[1:].format(**given))
        return lambda: command(arguments)
    public = {name: getattr(golfsim, name) for name in words & set(golfsim.__all__)}
    return lambda: eval(work.text, globals() | public | given)


def command(arguments: list[str]) -> None:
    done = CliRunner().invoke(command_line, arguments, catch_exceptions=False)
    if done.exit_code:
        raise golfsim.InputError(done.stderr)


def seconds(work: Callable[[], object]) -> float:
    """Without collecting garbage: one pass over numba's objects would outweigh many a row."""
    taken = timeit(work, timer=time.process_time, number=1)
    plt.close("all")
    return taken


@cache
def seconds_in_bulk(player: str, game: str, deals: int) -> float:
    """Those of a deal, with dealing."""
    variant = golfsim.Variant(game=game)
    play = golfsim.load_player(player).engine(variant).play
    deck = Deck(seed=SEED, game=variant.game)
    return min(seconds(lambda: play(deck.block(1, deals))) for _ in range(3)) / deals


def row(work: Work, game: str, scale: int) -> list[str]:
    name, usual = f"`{work.text.removeprefix('$ ')}`", work.usual
    try:
        prepared(work, inputs_of(game, usual, SEED + 1))()  # To compile.
    except golfsim.InputError as refusal:
        return [name, game, "", "", "", "", " ".join(str(refusal).split())[:60]]
    small = seconds(prepared(work, inputs_of(game, usual)))
    if usual == 1 and not re.search(r"\b(n|boards|endings)\b", work.text):  # It has no size.
        return [name, game, "1", f"{1e3 * small:,.0f}", "", "", ""]
    large = seconds(prepared(work, inputs_of(game, scale * usual)))
    each, ratio = (large - small) / (scale - 1) / usual, f"{large / small:.1f}x the time"
    if work.in_bulk:
        deals = scale * usual if work.in_bulk in ("perfect", "winnable") else 8192
        ratio = f"{each / seconds_in_bulk(work.in_bulk, game, deals):,.1f}x `{work.in_bulk}`"
    times = (f"{1e3 * small:,.0f}", f"{1e3 * large:,.0f}", f"{1e6 * each:,.2f}")
    return [name, game, f"{usual:,}", *times, ratio]


def rows(words: list[str], games: list[str], scale: int) -> Iterator[list[str]]:
    for work in (each for each in WORK if any(word in each.text for word in words or [""])):
        yield from (row(work, game, scale) for game in work.games if game in games)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--game", action="append", choices=KINDS)
    parser.add_argument("--quick", action="store_true", help="Golf alone, at twice the size")
    asked = parser.parse_args()
    plt.switch_backend("agg")
    heading = ("Work", "Game", "n", "ms", "ms for more", "µs for each more", "Ratio")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        games, scale = (GOLF, 2) if asked.quick else (KINDS, 10)
        print_table(heading, rows(asked.words, asked.game or list(games), scale))
