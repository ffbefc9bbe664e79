"""How long a warm table takes to answer and to advise; and to start, among many stored games.

It is asked over HTTP, as its page asks it, with the tutor on. It always plays the first move.
Last comes the most memory that it takes unasked, to review games, from an empty kernel cache.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from http.client import HTTPConnection
from itertools import product
from unittest.mock import patch
from urllib.parse import urlsplit

import numpy as np
from measure import GOLFSIM, ROOT, is_quick, print_table, python, timed_process

import golfsim
from golfsim.engines.python_engine import NO_MOVE
from golfsim.game.deals.decks import Deck
from golfsim.game.definitions import definition_of
from golfsim.game.scoring import OBJECTIVES
from golfsim.results.played import FORMAT, History
from golfsim.table.standing import RIVALS
from golfsim.table.table import open_table

GAMES = ("golf", "tripeaks", "black-hole", "double-golf", "relaxed-pyramid")


def waits(address: str, game: str, deal: int) -> list[tuple[float, float]]:
    parts, found = urlsplit(address), []
    connection = HTTPConnection(parts.netloc)

    def ask(do: str = "look", **request: object) -> dict:
        body = json.dumps({"do": do, "anyway": True, **request})
        connection.request("POST", f"/table?{parts.query}", body)
        answer = json.load(connection.getresponse())
        assert not answer["messages"] and not {"refusal", "dropped"} & answer.keys(), answer
        return answer

    version = ask("tutor", limit=5, version=ask()["version"])["version"]
    rules = "wrap" if game == "golf" else None
    state = ask("new", game=game, deal=str(deal), rules=rules, version=version)
    while ask()["busy"]:  # The deal's first solve.
        time.sleep(0.05)
    while not state["over"]:
        start = time.perf_counter()
        state = ask("move", moves=state["scene"]["options"][0]["moves"], version=state["version"])
        answered = time.perf_counter()
        while state.get("ready") is False:
            time.sleep(0.02)
            state = ask()
        found.append((answered - start, time.perf_counter() - start))
    return found


def row(game: str, deals: int) -> list[str]:
    with tempfile.TemporaryDirectory() as out:
        command = [*GOLFSIM, "play", "--no-browser", "--game", game, "--out", out]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                address = server.stdout.readline().decode().strip()
                _, *warm = (waits(address, game, deal) for deal in range(1, deals + 2))
            finally:
                server.kill()
    times = 1000 * np.concatenate(warm).T
    return [game, str(times.shape[1]), *(f"{np.median(x):.0f}; {x.max():.0f}" for x in times)]


def review_games(deals: int, games: list[str]) -> None:
    with tempfile.TemporaryDirectory() as out:
        table = open_table(None, out, game=None, rules=None, draw=None, deck=None)
        state = table.answer({"do": "look"})

        def ask(do: str, **request: object) -> None:
            state.update(table.answer({"do": do, "version": state["version"], **request}))
            assert not state["messages"] and "refusal" not in state, state

        for game, aim, deal in product(games, OBJECTIVES, range(1, deals + 1)):
            name, _, rules = game.partition(":")
            ask("aim", aim=aim)
            ask("new", game=name, rules=rules, deal=str(deal))
            while not state["over"]:
                ask("move", moves=state["scene"]["options"][0]["moves"])
            while state["busy"] or not state["review"]["final"]:
                time.sleep(0.2)
                ask("look")


def store_games(kept: History, count: int) -> None:
    """Up to `count`, each a deal of its own that `tallest` played, and measured."""
    variant, first = golfsim.Variant("wrap"), len(kept.numbers()) + 1
    block = Deck().block(first, count - first + 1)
    recorded = golfsim.load_player("tallest").recorded_moves(variant, block)
    keys = {"format": FORMAT, "started": "2027-01-01T12:00:00+00:00", "kind": "dealt"}
    keys |= {"game": definition_of(variant.game), "rules": variant.rules, "draw": variant.draw}
    chance = np.random.default_rng(first)
    for number, moves in enumerate(recorded, start=first):
        measured = {"luck": chance.normal(0, 0.3), "rivals": dict.fromkeys(RIVALS, number % 5)}
        measured |= {"strokes_luck": chance.normal(0, 3), "par": chance.normal(2, 1)}
        own = {"number": number, "deal": number, "events": moves[moves != NO_MOVE].tolist()}
        kept.path(number).write_text(json.dumps(keys | own | {"measured": measured}))


def starts(sizes: tuple[int, ...]) -> Iterator[list[str]]:
    """CPU seconds, each the least of three. A game is replayed once, when it is first read."""
    with tempfile.TemporaryDirectory() as out:
        history = ["-m", "golfsim", "history", "--out", out]
        opening = "import sys, golfsim.table.server; from golfsim.table.table import open_table"
        play = ["-c", f"{opening}; open_table(None, sys.argv[1])", out]
        least = []
        for size in sizes:
            store_games(History(out), size)
            once = python(ROOT, history)[0]
            commands = (history, [*history, "--list"], play)
            times = [min(python(ROOT, each)[0] for _ in range(3)) for each in commands]
            least = least or times
            cells = (f"{x:.1f} ({x / y:.1f}x)" for x, y in zip(times, least, strict=True))
            yield [f"{size:,}", *cells, f"{once:.1f}"]


def memory(deals: int, games: list[str]) -> list[str]:
    code = f"import sys; sys.path = {sys.path}; import table; table.review_games{deals, games}"
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, GOLFSIM_CACHE_DIR=cache):
        return [", ".join(games), f"{timed_process([sys.executable, '-c', code])[1]:.0f}"]


if __name__ == "__main__":
    quick = is_quick(__doc__)
    heading = ("Game", "Moves", "A move, in ms: median; worst", "Advice, in ms: median; worst")
    print_table(heading, (row(game, 1 if quick else 2) for game in GAMES))
    print()
    heading = ("Stored games", "history", "history --list", "play", "First reading")
    print_table(heading, starts((20, 200) if quick else (200, 2_000, 20_000)))
    print()
    sittings = [(2, ["golf:strict", "golf:wrap"]), (1, ["classic-pyramid", "golf:wrap"])]
    rows = (memory(*each) for each in ([(1, ["black-hole"])] if quick else sittings))
    print_table(("Games reviewed, for each aim", "Peak memory, MB"), rows)
