"""Players by name: `tallest`, `careless(miss=0.1)`, `follow-on+tallest`, `old = mine.py:name`."""

import inspect
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from golfsim.common.errors import InputError, PlayerError, standard_name, unknown_name
from golfsim.common.files import user_path
from golfsim.game.rules import Variant
from golfsim.game.scoring import WIN, Objective, as_objective
from golfsim.players.built_in import BUILT_IN
from golfsim.players.fair import FairPlayer
from golfsim.players.heuristic import Heuristic
from golfsim.players.player import Player
from golfsim.players.plugins.function import format_parameters
from golfsim.players.plugins.importing import import_plugin
from golfsim.players.spec import PlayerSpec, Term

if TYPE_CHECKING:  # It is slow to import, and a run does without it.
    import pandas as pd


def load_player(
    spec: str | Player, base: Path | None = None, *, objective: str | Objective = WIN
) -> Player:
    """The player that some text names. Plug-in paths are relative to `base`, or to here.

    `name(a=1)` sets parameters, `a+b` breaks a's ties by b, `file.py:name` and
    `package.module:name` load plug-ins, `file.json:master` gives a player trained weights, and
    `label = ...` renames a player in results. A player that can play for an `objective` does,
    unless its text gives it one: `expert(objective=win)`.

    >>> load_player("careless(miss=0.1) + tallest").name
    'careless(miss=0.1)+tallest'
    """
    objective = as_objective(objective)
    if isinstance(spec, Player):
        return spec.for_objective(objective)
    if not isinstance(spec, str):
        raise InputError(
            f"{spec!r} is not a player. Give a name, or a function decorated with "
            "@golfsim.heuristic, @golfsim.evaluator or @golfsim.planner."
        )
    label, terms = PlayerSpec.parse(spec, base)
    players = [_load_term(term, base)(**term.parameters) for term in terms]
    player = players[0] if len(players) == 1 else _combine(players)
    if all("objective" not in term.parameters for term in terms):
        player = player.for_objective(objective)
    if label is None:
        return player
    if not isinstance(player, FairPlayer):
        raise InputError(
            f"{player.name!r} keeps its name; only heuristics, evaluators and "
            "planners take a label."
        )
    return player.named(label)


def ready_player(spec: str | Player, variant: Variant, objective: Objective = WIN) -> Player:
    """A player that suits a variant, as `run` would play it now, even after an unseen edit."""
    player = load_player(spec, objective=objective).pin()
    player.refresh()
    player.check(variant)
    return player


def _combine(players: list[Player]) -> Player:
    heuristics = [player for player in players if isinstance(player, Heuristic)]
    for player in players:
        if player not in heuristics:
            raise InputError(f"Only heuristics combine with +, and {player.name!r} is not one.")
    combined = reduce(Heuristic.then, heuristics)
    specs = [each.origin or (each.name, {}) for each in heuristics]
    files = {name: source for _, sources in specs for name, source in sources.items()}
    unambiguous = all(files[name] == each[name] for _, each in specs for name in each)
    if unambiguous and all(each.origin or each.built_in for each in heuristics):
        return replace(combined, origin=("+".join(text for text, _ in specs), files))
    return combined


def _load_term(term: Term, base: Path | None) -> Player:
    if term.is_plugin:
        return _load_plugin(term.target, base or Path())
    if term.weights:
        file, name = term.weights
        learner = standard_name("player for weights", name, ("expert", "master"))
        return _built_in(learner).using_file((base or Path()) / user_path(file))
    name = term.target.lower().replace("_", "-")
    if name not in BUILT_IN:
        error = unknown_name("player", term.target, BUILT_IN)
        raise InputError(f"{error} Load your own as mine.py:name.")
    return _built_in(name)


def _built_in(name: str) -> Any:
    module = import_module(f"golfsim.players.built_in.{BUILT_IN[name]}")
    return getattr(module, name.replace("-", "_"))


def _load_plugin(text: str, base: Path) -> FairPlayer:
    source, _, name = text.rpartition(":")
    if text.endswith(".py") or not source:
        raise PlayerError(f"Say which player in {text!r} you mean: write it as mine.py:name.")
    module, files = import_plugin(source, base)
    player = _find(module, name, source)
    origin = (f"{Path(source).name}:{name}", files) if files else None
    return replace(player if player.name == name else player.named(name), origin=origin)


def _find(module: ModuleType, name: str, source: str) -> FairPlayer:
    found = getattr(module, name, None)
    if isinstance(found, FairPlayer):
        return found
    players = [each for each, value in vars(module).items() if isinstance(value, FairPlayer)]
    advice = "Put @golfsim.heuristic, @golfsim.evaluator or @golfsim.planner on the line above"
    if isinstance(found, FunctionType):
        line = found.__code__.co_firstlineno
        raise PlayerError(f"{name} ({source}, line {line}) is a plain function. {advice} it.")
    if not players:
        raise PlayerError(f"{source} has no player {name!r}, nor any other. {advice} a function.")
    raise PlayerError(str(unknown_name(f"player in {source}", name, players)))


def list_players(players: Iterable[str | Player] = BUILT_IN) -> "pd.DataFrame":
    """The name, sight, parameters and description of each player; by default, the built-ins.

    >>> list_players(["careless"]).loc[0, "parameters"]
    'miss=0.05'
    """
    import pandas as pd

    return pd.DataFrame(
        {
            "player": player.name,
            "sight": "clairvoyant" if player.clairvoyant else "fair",
            "parameters": format_parameters(player.parameters)[1:-1],
            "description": inspect.cleandoc(player.description),
        }
        for player in map(load_player, players)
    )
