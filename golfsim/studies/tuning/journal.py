"""The folder of a search: what was asked, and each generation played, so that it can resume."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from golfsim.common.errors import InputError
from golfsim.common.files import save
from golfsim.studies.tuning.search import Generation, Measure
from golfsim.studies.tuning.space import Values

JOURNAL = "search.json"
FORMAT = 1
_NEW_FOLDER = "Give --out a new folder."


class Journal:
    """Answers a search from the generations on record, and records those that must be played."""

    def __init__(self, folder: Path, asked: Mapping[str, Any], play: Measure) -> None:
        self._path, self._asked, self._play = folder / JOURNAL, _as_stored(asked), play
        self._generations = self._read() if self._path.exists() else []
        if not self._path.exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
            raise InputError(f"{folder} holds something other than a search. {_NEW_FOLDER}")

    def measure(self, number: int, candidates: Sequence[Values], deals: range) -> Generation:
        if number >= len(self._generations):
            self._generations.append(self._play(number, candidates, deals))
            record = {"format": FORMAT, "asked": self._asked, "generations": self._generations}
            save(self._path, json.dumps(record).encode())
            return self._generations[number]
        stored = self._generations[number]
        stored = stored._replace(candidates=list(map(_with_tuples, stored.candidates)))
        shapes = [{name: np.shape(value) for name, value in x.items()} for x in stored.candidates]
        if shapes != [{name: np.shape(x[name]) for name in x} for x in candidates] or any(
            sum(counts) != len(deals) for counts in stored.counts
        ):
            raise self._damaged()
        # An edit can escape a player's identity, so its first games are played again.
        if number == 0 and self._play(number, stored.candidates, deals).counts != stored.counts:
            raise InputError(
                f"The player no longer plays the games in {self._path.parent}. {_NEW_FOLDER}"
            )
        return stored

    def _read(self) -> list[Generation]:
        try:
            record = json.loads(self._path.read_bytes())
            is_newer, asked = record["format"] > FORMAT, dict(record["asked"])
            generations = [] if is_newer else [Generation(*each) for each in record["generations"]]
            for candidates, counts in generations:
                np.array(counts, np.uint64).reshape(len(candidates), len(generations[0].counts[0]))
                numbers = [np.ravel(each) for values in candidates for each in values.values()]
                if not np.isfinite(np.concatenate(numbers)).all():
                    raise ValueError
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            ArithmeticError,
            RecursionError,
        ):
            raise self._damaged() from None
        if is_newer:
            raise InputError(f"{self._path} is from a newer golfsim. Upgrade to resume it.")
        if changed := [key for key, value in self._asked.items() if asked.get(key) != value]:
            raise InputError(
                f"{self._path.parent} holds a search with a different {' and '.join(changed)}. "
                f"Resume it with the command that began it. For another search: {_NEW_FOLDER}"
            )
        return generations

    def _damaged(self) -> InputError:
        return InputError(f"{self._path} is damaged. Restore it. {_NEW_FOLDER}")


def _with_tuples(values: Values) -> Values:
    return {name: tuple(each) if isinstance(each, list) else each for name, each in values.items()}


def _as_stored(value: object) -> Any:
    return json.loads(json.dumps(value))
