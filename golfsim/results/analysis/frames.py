"""Results as DataFrames. They are kept apart because pandas is slow to import."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from golfsim.common.errors import InputError
from golfsim.game.deals.numbers import intersection, total
from golfsim.results.analysis.summary import series_columns
from golfsim.results.naming import parameter_columns
from golfsim.results.store.rows import is_listed
from golfsim.results.store.series import Series, names_games
from golfsim.results.store.store import Store

MAX_GAME_ROWS = 200_000_000
_NAMES = ("rules", "draw", "player")

Sources = Mapping[Series, Store]


def with_parameters(table: pd.DataFrame, series: Sequence[Series]) -> pd.DataFrame:
    """A table with a row for each series, and at its end a column for each varying parameter."""
    for name, values in parameter_columns(series, list(table.columns)).items():
        column = pd.Series(values, dtype=object)
        # With a gap, a plain column would turn whole numbers into floats.
        table[name] = column.convert_dtypes() if None in values else column.infer_objects()
    return table


def distribution_frame(sources: Sources) -> pd.DataFrame:
    rows = []
    for series, stored in sources.items():
        counts, names = stored.counts(series), series_columns(series).values()
        rows += [(*names, *cell, counts[*cell], series.game.name) for cell in np.argwhere(counts)]
    table = pd.DataFrame(rows, columns=[*_NAMES, "strokes", "stock_left", "count", "game"])
    return table if names_games(sources) else table.drop(columns="game")


def games_frame(sources: Sources, deals: range | None) -> pd.DataFrame:
    if deals is not None and (not isinstance(deals, range) or deals.step != 1):
        raise InputError(f"Give the deals as a range, like range(1, 1001), not {deals!r}.")
    wanted = {series: stored.with_games(series) for series, stored in sources.items()}
    for series, stored in sources.items():
        if deals is not None and not is_listed(stored.deck):  # A list has its own numbers.
            wanted[series] = intersection(wanted[series], [deals])
    if (count := sum(map(total, wanted.values()))) > MAX_GAME_ROWS:
        raise InputError(
            f"That is {count:,} games, and the limit for one table is {MAX_GAME_ROWS:,}. "
            "Choose a player or `deals=range(...)`, or read the games folder with DuckDB."
        )
    parts = [
        (series, {"deal": sources[series].numbers(ordinals), **games._asdict()})
        for series, ranges in wanted.items()
        for ordinals, games in sources[series].games(series, ranges)
    ]
    if not all(series.kind.has_scores for series in sources):
        parts = [(series, _with_wins(columns)) for series, columns in parts]
    table = _joined(parts)
    if deals is not None:
        table = table[table["deal"].between(deals.start, deals.stop - 1)].reset_index(drop=True)
    if table.empty:
        raise InputError(
            "These results kept no games for that choice of players and deals. "
            "Choose deals that were played, without --no-rows, or use `distribution`."
        )
    return table


def odds_frame(sources: Sources) -> pd.DataFrame:
    table = _joined([(series, stored.odds(series)) for series, stored in sources.items()])
    return table if sources else table.assign(win_probability=[])


def _with_wins(columns: dict[str, Any]) -> dict[str, Any]:
    """With `won`, and with scores of a type that can be missing where a player has none."""
    if "won" in columns:
        return columns
    scores = {name: pd.array(columns[name], "Int16") for name in ("strokes", "stock_left")}
    return {"deal": columns["deal"], "won": columns["strokes"] == 0, **scores}


def _joined(parts: Sequence[tuple[Series, dict[str, Any]]]) -> pd.DataFrame:
    """The parts' columns end to end, with each row's series named after its deal."""
    if not parts:
        return pd.DataFrame(columns=["deal", *_NAMES])
    frame = pd.concat([pd.DataFrame(columns) for _, columns in parts], ignore_index=True)
    lengths = [len(columns["deal"]) for _, columns in parts]

    def names(field: str) -> pd.Categorical:
        return pd.Categorical([str(getattr(series, field)) for series, _ in parts]).repeat(lengths)

    frame.insert(0, "deal", frame.pop("deal"))
    for index, name in enumerate(_NAMES, start=1):
        frame.insert(index, name, names(name))
    if names_games(series for series, _ in parts):
        frame["game"] = names("game")
    return frame
