"""Finding a stored player from a name as a person types it."""

from collections.abc import Sequence

from golfsim.store.series import Series
from golfsim.text import split_list

Part = tuple[str, set[tuple[str, float | str]]]


def stored_name(typed: str, series: Sequence[Series]) -> str | None:
    """The name in the results, allowing for spacing and for parameters typed at their defaults.

    A name leaves those out, so the middle of a sweep may be plain `dig`; its identity has them.
    """
    identities = {each.player: each.identity for each in series}
    if typed in identities:
        return typed
    for name, identity in identities.items():
        if "".join(name.split()) == "".join(typed.split()) or _means(typed, name, identity):
            return name
    return None


def _means(typed: str, name: str, identity: str) -> bool:
    parts = [_parts(text) for text in (typed, name, identity)]
    return len({*map(len, parts)}) == 1 and all(
        stem == stored_stem and changed <= given <= every
        for (stem, given), (stored_stem, changed), (_, every) in zip(*parts, strict=True)
    )


def _parts(text: str) -> list[Part]:
    """`a(x=1)+b` as each heuristic's name and its parameters."""
    parts = []
    for part in split_list("".join(text.split()), "+"):
        stem, _, inside = part.removesuffix(")").partition("(")
        settings = (setting.partition("=") for setting in inside.split(",") if setting)
        parts.append((stem, {(key, _value(value)) for key, _, value in settings}))
    return parts


def _value(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
