"""The claims that golfsim tests, read from `claims.toml`."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from golfsim.game.games import GAMES, GOLF
from golfsim.game.rules import Variant


class TipTrial(NamedTuple):
    """The two players whose difference is one tip."""

    tip: str
    baseline: str
    follows_tip: str
    ignores_tip: str

    @property
    def players(self) -> tuple[str, str]:
        return self.follows_tip, self.ignores_tip


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("claims.toml").read_text(encoding="utf-8"))


def stated_claims() -> dict[str, dict[str, Any]]:
    return {claim["name"]: claim for claim in _data()["claims"]}


def claimed_bands() -> dict[str, tuple[float, float]]:
    """The claimed win rate under each end rule."""
    claim = stated_claims()["win-rates"]
    bands = dict.fromkeys(claim["readings"], tuple(claim["without_wrap"]))
    return bands | {"wrap": tuple(claim["with_wrap"])}


def claimed_rate(variant: Variant) -> tuple[float, float] | None:
    """What guides say that people win, if they say."""
    one_in_fifty = stated_claims()["one-in-fifty"]
    if variant.game == GAMES[one_in_fifty["game"]]:
        return tuple(one_in_fifty["band"])
    return claimed_bands().get(variant.rules) if variant.game == GOLF else None


def tip_trials() -> Iterator[TipTrial]:
    """Each tip against each baseline."""
    tips = _data()["tips"]
    for baseline in tips["baselines"]:
        for tip in tips["added"]:
            if tip != baseline:
                yield TipTrial(tip, baseline, f"{tip}+{baseline}", baseline)
        for tip in tips["removed"]:
            yield TipTrial(f"not {tip}", baseline, baseline, f"{tip}+{baseline}")
