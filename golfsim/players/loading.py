"""Players by name: `tallest`, `careless(miss=0.1)`, `follow-on+tallest`, `old = mine.py:name`."""

import ast
import re
from dataclasses import replace
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from golfsim.errors import InputError, unknown_name
from golfsim.players.fair import FairPlayer
from golfsim.players.heuristic import Heuristic
from golfsim.players.player import Player
from golfsim.plugins.importing import load_plugin
from golfsim.text import split_list

# Each name's module is imported only when asked for.
BUILT_IN = {
    **dict.fromkeys(("random", "first", "tallest", "shortest"), "basic"),
    **dict.fromkeys(("longest-run", "follow-on", "clear-column", "king-ace"), "tips"),
    **dict.fromkeys(("depth", "careless", "count-cards"), "tips"),
    "expert": "expert",
    "master": "master",
    "fair-optimum": "fair_optimum",
    "perfect": "perfect",
}
_TRAILING_PARAMETERS = re.compile(r"(?P<target>.*?)\s*(?P<call>\([^()]*\))", re.DOTALL)


def load_player(spec: str | Player, base: Path | None = None) -> Player:
    """The player that some text names. Plug-in paths are relative to `base`, or to here.

    `name(a=1)` sets parameters, `a+b` breaks a's ties by b, `file.py:name` and
    `package.module:name` load plug-ins, and `label = ...` renames a player in results.

    >>> load_player("careless(miss=0.1) + tallest").name
    'careless(miss=0.1)+tallest'
    """
    if isinstance(spec, Player):
        return spec
    if not isinstance(spec, str):
        raise InputError(
            f"{spec!r} is not a player. Give a name, or a function decorated with "
            "@golfsim.heuristic or @golfsim.planner."
        )
    label, text = _split_label(spec)
    players = [_load_term(term, base) for term in _terms(text)]
    player = players[0] if len(players) == 1 else _combine(players)
    if label is None:
        return player
    if not isinstance(player, FairPlayer):
        raise InputError(
            f"{player.name!r} keeps its name; only heuristics and planners take a label."
        )
    return player.named(label)


def _split_label(spec: str) -> tuple[str | None, str]:
    """Split at the last `=` outside brackets, unless it is in the middle of a path."""
    match = re.fullmatch(r"(.*)=(?![^(]*\))(.*)", spec, re.DOTALL)
    if match is None or (re.search(r"[/\\]", match[1]) and not match[1].endswith(" ")):
        return None, spec.strip()
    return match[1].strip(), match[2].strip()


def _terms(text: str) -> list[str]:
    """Split at each `+`, except one in the middle of a path such as `c++/mine.py:name`."""
    terms = split_list(text, "+")
    looks_like_path = any("/" in term or "\\" in term for term in terms) and text.count(":") <= 1
    return [text] if looks_like_path and not all(map(_is_term, terms)) else terms


def _is_term(text: str) -> bool:
    return ":" in text or text.partition("(")[0].strip() in BUILT_IN


def _combine(players: list[Player]) -> Player:
    heuristics = [player for player in players if isinstance(player, Heuristic)]
    for player in players:
        if player not in heuristics:
            raise InputError(f"Only heuristics combine with +, and {player.name!r} is not one.")
    combined = reduce(Heuristic.then, heuristics)
    recipes = [each.origin or (each.name, {}) for each in heuristics]
    files = {name: source for _, sources in recipes for name, source in sources.items()}
    unambiguous = all(files[name] == each[name] for _, each in recipes for name in each)
    if unambiguous and all(each.origin or each.built_in for each in heuristics):
        return replace(combined, origin=("+".join(text for text, _ in recipes), files))
    return combined


def _load_term(text: str, base: Path | None) -> Player:
    if match := _TRAILING_PARAMETERS.fullmatch(text):
        return _load_term(match["target"], base)(**_parameters(match["call"], text))
    if ":" in text or text.endswith(".py"):
        return load_plugin(text, base or Path())
    name = text.lower().replace("_", "-")
    if name not in BUILT_IN:
        error = unknown_name("player", text, BUILT_IN)
        raise InputError(f"{error} Load your own as mine.py:name.")
    return getattr(
        import_module(f"golfsim.players.built_in.{BUILT_IN[name]}"), name.replace("-", "_")
    )


def _parameters(call: str, whole: str) -> dict[str, Any]:
    words = {"true": True, "false": False}
    try:
        node = ast.parse(f"f{call}", mode="eval").body
        if (
            not isinstance(node, ast.Call)
            or node.args
            or not all(each.arg for each in node.keywords)
        ):
            raise ValueError
        return {
            str(each.arg): words[word]
            if (word := ast.unparse(each.value)) in words
            else ast.literal_eval(each.value)
            for each in node.keywords
        }
    except (SyntaxError, ValueError):
        raise InputError(
            f"Cannot read the parameters in {whole!r}. Write them as name=number, "
            "like careless(miss=0.05)."
        ) from None
