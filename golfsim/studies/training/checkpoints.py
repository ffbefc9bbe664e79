"""How far a training has got: its curve, its best weights, and all that it needs to resume."""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from golfsim.common.errors import InputError
from golfsim.common.files import save
from golfsim.players.learned.weights import Trained
from golfsim.studies.training.learner import Learner

_ELSEWHERE = "Give --out a new place."


class Checkpoint(NamedTuple):
    games: int
    seconds: float
    win_rate: float
    mean_strokes: float


class Checkpoints:
    """With a `path` for the weights, it keeps the rest beside them, and resumes the learner."""

    def __init__(self, path: Path | None, asked: Mapping[str, Any], learner: Learner) -> None:
        self.path, self._asked, self._learner = path, json.loads(json.dumps(asked)), learner
        self.history: list[Checkpoint] = []
        self.best, self.is_finished = learner.trained(), False
        if path and (state := _state_path(path)).exists():
            self._resume(state)
            save(path, self.best.text.encode())
        elif path and path.exists():
            raise InputError(f"{path} exists, and its training cannot be resumed. {_ELSEWHERE}")
        elif path:  # So that a place that cannot be written is found at once.
            self._save_state(path)

    def add(self, checkpoint: Checkpoint, trained: Trained, is_last: bool) -> None:
        """The last weights are the best, as their steps were finest, whatever luck a check has."""
        if is_last or all(checkpoint.win_rate >= each.win_rate for each in self.history):
            self.best = trained
        self.history.append(checkpoint)
        self.is_finished = is_last
        if self.path:
            self._save_state(self.path)
            save(self.path, self.best.text.encode())

    def _save_state(self, path: Path) -> None:
        learner = self._learner
        about = [self._asked, self.history, self.is_finished, learner.batches, learner.work]
        best = np.frombuffer(self.best.data, np.uint8)
        np.savez(data := io.BytesIO(), np.array(json.dumps(about)), best, *learner.state)
        save(_state_path(path), data.getvalue())

    def _resume(self, state: Path) -> None:
        learner = self._learner
        try:
            with np.load(state, allow_pickle=False) as file:
                about, best, *arrays = file.values()
            asked, history, is_finished, batches, work = json.loads(about.item())
            changed = [key for key, value in self._asked.items() if asked[key] != value]
            for own, stored in zip(learner.state, arrays, strict=True) if not changed else ():
                own[...] = stored.reshape(own.shape)
        except (OSError, ValueError, LookupError, TypeError, EOFError, BadZipFile):
            raise InputError(f"{state} is damaged. Restore it. {_ELSEWHERE}") from None
        if changed:
            raise InputError(
                f"{state.parent} holds a training with a different {' and '.join(changed)}. Resume "
                f"it with the command that began it. For another training: {_ELSEWHERE}"
            )
        self.history, self.is_finished = [Checkpoint(*each) for each in history], is_finished
        self.best = Trained(learner.variant, best.tobytes())
        learner.batches, learner.work = batches, work


def _state_path(weights: Path) -> Path:
    return weights.with_suffix(".training.npz")
