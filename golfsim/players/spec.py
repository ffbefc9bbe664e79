"""The text that names a player: `label = follow-on+mine.py:dig(bonus=3)`."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, Self

from golfsim.common.errors import InputError
from golfsim.common.text import split_list, without_paths
from golfsim.game.scoring import OBJECTIVES, WIN
from golfsim.players.built_in import BUILT_IN

_TRAILING_PARAMETERS = re.compile(r"(?P<target>.*?)\s*(?P<call>\((?:[^()]|\([^()]*\))*\))", re.S)


class Term(NamedTuple):
    """A built-in's name or a plug-in's place, and the parameters given to it."""

    target: str
    parameters: dict[str, Any]

    @property
    def is_plugin(self) -> bool:
        """Whether it names a user's code."""
        return (":" in self.target or self.target.endswith(".py")) and not self.weights

    @property
    def weights(self) -> tuple[str, str] | None:
        """The file and the player, if it names a user's: `mine.json` or `mine.json:master`."""
        found = re.fullmatch(r"(.*\.json)(?::(\w*))?", self.target, re.IGNORECASE | re.DOTALL)
        return (found[1], found[2] or "expert") if found else None


class PlayerSpec(NamedTuple):
    """Terms that break each other's ties, perhaps under a label. Parsing runs no code."""

    label: str | None
    terms: list[Term]

    @classmethod
    def parse(cls, text: str, base: Path | None = None) -> Self:
        """Paths are relative to `base`, or to here."""
        label, rest = _split_label(text, base)
        return cls(label, [_term(each) for each in _terms(rest, base)])

    @property
    def has_plugin(self) -> bool:
        return any(term.is_plugin for term in self.terms)

    def means(self, name: Self, identity: Self) -> bool:
        """Whether this is a stored name, perhaps with a `file.py:` or defaults spelt out."""

        def is_same(typed: Term, stored: Term, every: Term) -> bool:
            defaults = {"objective": WIN.name} | every.parameters
            return (
                stored.target in (typed.target, typed.target.rpartition(":")[2])
                and stored.parameters.keys() <= typed.parameters.keys()
                and defaults | stored.parameters == defaults | typed.parameters
            )

        sizes = {len(each.terms) for each in (self, name, identity)}
        return (self.label, len(sizes)) == (name.label, 1) and all(
            map(is_same, self.terms, name.terms, identity.terms)
        )


def stored_name(typed: str, identities: Mapping[str, str]) -> str | None:
    """The name in results that some text means. `identities` are the players' there, by name.

    A name leaves out parameters at their defaults, so the middle of a sweep may be plain `dig`.
    Plain `expert` means the one for strokes if there is none for wins.
    """
    if typed in identities:
        return typed
    for text in (typed, *(f"{typed}(objective={each})" for each in OBJECTIVES)):
        for name, identity in identities.items():
            with suppress(InputError):  # A label may be any text.
                is_spelt_alike = "".join(name.split()) == "".join(text.split())
                if is_spelt_alike or PlayerSpec.parse(text).means(
                    PlayerSpec.parse(name), PlayerSpec.parse(identity)
                ):
                    return name
        if "objective" in typed:
            break
    return None


def _split_label(text: str, base: Path | None) -> tuple[str | None, str]:
    """Split at the last `=` outside brackets, unless it is in the middle of a path."""
    plain = without_paths(text, base)
    depths = accumulate((each == ")") - (each == "(") for each in reversed(plain))
    places = zip(reversed(range(len(text))), depths, strict=True)
    at = next((at for at, depth in places if plain[at] == "=" and depth <= 0), None)
    if at is None or (re.search(r"[/\\]", text[:at]) and not text[:at].endswith(" ")):
        return None, text.strip()
    return text[:at].strip(), text[at + 1 :].strip()


def _term(text: str) -> Term:
    if match := _TRAILING_PARAMETERS.fullmatch(text):
        target, earlier = _term(match["target"])
        return Term(target, earlier | _parameters(match["call"], text))
    return Term(text, {})


def _terms(text: str, base: Path | None) -> list[str]:
    """Split at each `+`, except one in the middle of a path such as `c++/mine.py:name`."""
    terms = split_list(text, "+", base)
    looks_like_path = any("/" in term or "\\" in term for term in terms) and text.count(":") <= 1
    return [text] if looks_like_path and not all(map(_is_term, terms)) else terms


def _is_term(text: str) -> bool:
    return ":" in text or text.partition("(")[0].strip() in BUILT_IN


def _parameters(call: str, whole: str) -> dict[str, Any]:
    words = {"true": True, "false": False}
    try:
        node = ast.parse(f"f{call}", mode="eval").body
        if not isinstance(node, ast.Call) or node.args or not all(x.arg for x in node.keywords):
            raise ValueError
        return {
            str(each.arg): words.get(each.value.id, each.value.id)
            if isinstance(each.value, ast.Name)
            else ast.literal_eval(each.value)
            for each in node.keywords
        }
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise InputError(
            f"Cannot read the parameters in {whole!r}. Write them as name=number, "
            "like careless(miss=0.05)."
        ) from None
