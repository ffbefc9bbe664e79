"""Results as tables: what `run` returns and `load` opens. pandas is slow to import, so it waits."""

from collections import Counter
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from golfsim.common.display import Display, Shown
from golfsim.common.errors import InputError
from golfsim.common.files import PathName
from golfsim.common.statistics.intervals import (
    NO_ESTIMATE,
    Estimate,
    mean_interval,
    median_interval,
)
from golfsim.common.text import counted
from golfsim.game.deals.numbers import difference, intersection, total
from golfsim.game.games import Game
from golfsim.game.rules import END_RULES, PAIRS, Draws, Rules
from golfsim.game.scoring import STROKES, WIN, Objective, as_objective, measures
from golfsim.results.analysis.catalog import Games, Names, Selector, chosen, holders_of, the_one
from golfsim.results.analysis.paired import PairedCounts, Pairing
from golfsim.results.analysis.summary import summary_display, summary_row
from golfsim.results.naming import with_parameters
from golfsim.results.store.folder import folder_paths, open_folder
from golfsim.results.store.rows import Columns, is_listed
from golfsim.results.store.series import LABELS, Histogram, Series, names_games, scoring_name
from golfsim.results.store.store import Store

if TYPE_CHECKING:
    import pandas as pd

ResultsOrFolders: TypeAlias = "Results | PathName | Iterable[PathName]"
MAX_GAME_ROWS = 200_000_000


class Results(Shown):
    """The results of one run, or of several side by side.

    A series is one player under one end rule and draw rule. Methods about one series take
    `player`, `rules`, `draw` and `game`; each may be left out if the results hold only one, and
    otherwise the rules are the game's own (for Golf, strict) and the draw rule is any.

    >>> import golfsim
    >>> results = golfsim.run(deals=1000, rules="wrap", players="tallest")
    >>> results.summary()[["rules", "player", "deals"]].values.tolist()
    [['wrap', 'tallest', 1000]]
    """

    objective, scoring = WIN.name, STROKES.scoring  # How they are shown.

    def __init__(self, stored: Store, *others: Store) -> None:
        self.stored = stored
        self._holders = holders_of([stored, *others])
        self.pairing = Pairing(self._holders)
        self.series = list(self._holders)

    @property
    def folder(self) -> Path | None:
        """The first run's folder, or None if it is in memory."""
        return self.stored.folder

    @property
    def players(self) -> list[str]:
        return list(dict.fromkeys(series.player for series in self.series))

    @property
    def played_games(self) -> list[Game]:
        """The games of the Golf family that these results are of."""
        return list(dict.fromkeys(series.game for series in self.series))

    @property
    def finished(self) -> bool:
        """Whether every deal that was asked for has a result."""
        return not any(map(self.missing_deals, self.series))

    def select(
        self, player: Names = None, rules: Rules = None, draw: Draws = None, game: Games = None
    ) -> "Results":
        """Only some players, end rules, draw rules or games. Each is a name or a list of names."""
        return self.only(chosen(self.series, player, rules, draw, game))

    def judged(self, objective: str | Objective | None, scoring: str | None = None) -> "Results":
        """The same results, to be shown by an objective and a scoring. None keeps each as it is."""
        shown = copy(self)
        shown.objective = as_objective(objective or self.objective).name
        shown.scoring = scoring_name(scoring or self.scoring)
        return shown

    @property
    def measures(self) -> tuple[Objective, Objective]:
        return measures(self.objective, self.scoring)

    def only(self, series: Iterable[Series]) -> "Results":
        selection = copy(self)
        selection.series = list(series)
        vars(selection).pop("distribution", None)
        return selection

    def find(
        self, player: Selector = None, rules: Rules = None, draw: Draws = None, game: Games = None
    ) -> Series:
        """One series. `player` is a name, a player, a series or `(player, rules, draw)`."""
        return the_one(self.series, player, rules, draw, game)

    def source(self, series: Series) -> Store:
        """The run that a series is taken from: of those that hold it, the one with most deals."""
        return self._holders[series][0]

    def deals(self, series: Series) -> int:
        """How many deals of a series have a result."""
        return total(self.source(series).completed(series))

    def missing_deals(self, series: Series) -> int:
        """How many of the deals asked for have no result yet."""
        stored = self.source(series)
        return total(difference(stored.entries[series].requested, stored.completed(series)))

    def notices(self) -> list[str]:
        """What a reader must be told: which runs are unfinished, and which games do not count."""
        missing, unused = Counter[Store](), Counter[Store]()
        for series in self.series:
            source, *others = self._holders[series]
            missing[source] += self.missing_deals(series)
            for other in others:
                beyond = difference(other.completed(series), source.completed(series))
                unused[other] += total(beyond)
        return [
            f"The run{f' in {store}' if store.folder else ''} is unfinished: it "
            + (f"lacks {counted(count, 'game')}. " if count else "has not reached its precision. ")
            + "The figures cover the deals played so far. Run the same command again to finish it."
            for store, count in missing.items()
            if count or store.goal
        ] + [
            f"Left out: {counted(count, 'game')} in {store}, of players that another folder also "
            "holds. Folders are never added up: to count all, join them with `golfsim merge`."
            for store, count in unused.items()
            if count
        ]

    def next_deal(self) -> int:
        """The deal number after all those that these runs asked for: where fresh deals start."""
        entries = (store.entries[each] for each, held in self._holders.items() for store in held)
        return max(deals.stop for entry in entries for deals in entry.requested)

    def summary(
        self, confidence: float = 0.95, *, objective: str | None = None, scoring: str | None = None
    ) -> "pd.DataFrame":
        """One row for each series: win rate, mean and median strokes, intervals and tier shares.

        Under each end rule and draw rule, fair players come first and the ceilings last. Each
        parameter that varies in a sweep has a column. Only standard Golf has tiers. With
        `objective="strokes"`, the lowest score is first. With `scoring="traditional"`, there is
        also `mean_traditional`.
        """
        import pandas as pd

        shown = self.judged(objective, scoring)
        table = pd.DataFrame(summary_row(shown, each, confidence) for each in shown.ordered())
        return with_parameters(table.astype({"wins": "Int64"}), shown.ordered())

    def ordered(self) -> list[Series]:
        """The series in the order of tables: by game, draw rule and end rule; ceilings last.

        Players are in the order of their run, or the best first if an objective replaces wins.
        """
        games, ends, first = self.played_games, [*END_RULES, PAIRS], self.measures[0]

        def place(each: Series) -> tuple[Any, ...]:
            cost = 0 if first is WIN else -first.sign * self.mean(each, first).value
            setting = games.index(each.game), each.draw, ends.index(each.rules)
            return *setting, each.clairvoyant, each.kind, np.nan_to_num(cost, nan=np.inf)

        return sorted(self.series, key=place)

    def scored(self) -> list[Series]:
        """Those of `ordered` that have games with scores. There must be one."""
        scored = [each for each in self.ordered() if each.kind.has_scores and self.deals(each)]
        if not scored:
            raise self.series[0].why_unscored()
        return scored

    def win_rate(
        self,
        player: Selector = None,
        rules: Rules = None,
        draw: Draws = None,
        *,
        game: Games = None,
        confidence: float = 0.95,
    ) -> Estimate:
        """The win rate of one series, with its interval."""
        return self.mean(self.find(player, rules, draw, game), WIN, confidence)

    def mean_score(
        self,
        player: Selector = None,
        rules: Rules = None,
        draw: Draws = None,
        *,
        game: Games = None,
        scoring: str = "strokes",
        confidence: float = 0.95,
    ) -> Estimate:
        """The mean score of one series, with its interval."""
        series = self.find(player, rules, draw, game)
        if not series.kind.has_scores:
            raise series.why_unscored()
        return self.mean(series, STROKES.scored(scoring), confidence)

    def median(
        self,
        player: Selector = None,
        rules: Rules = None,
        draw: Draws = None,
        *,
        game: Games = None,
        scoring: str = "strokes",
        confidence: float = 0.95,
    ) -> Estimate:
        """The median score of one series, with its interval."""
        series = self.find(player, rules, draw, game)
        return median_interval(*self.histogram(series, STROKES.scored(scoring)), confidence)

    def mean(self, series: Series, objective: Objective, confidence: float = 0.95) -> Estimate:
        """The win rate or mean score: from exact odds where a series has them, or its games."""
        if not self.deals(series) or not series.is_measured(objective):
            return NO_ESTIMATE
        odds = self._odds(series) if series.kind.has_odds else {}
        if objective.expected_column not in odds:
            return mean_interval(*self.histogram(series, objective), confidence)
        from golfsim.common.statistics.optimum import optimum_mean

        return optimum_mean(
            odds,
            confidence,
            name=objective.expected_column,
            most=int(series.values_of(objective).max()),
            played=None if objective.is_chance else objective.value(odds["strokes"]),
            random_deals=not is_listed(self.source(series).deck),
        )

    def histogram(self, series: Series, objective: Objective) -> Histogram:
        """Each value that an objective can have, lowest first, and how many games had it."""
        if not series.kind.is_played or not (counts := self.source(series).tally(series)).any():
            raise series.why_unscored()
        return series.histogram(objective, counts)

    @cached_property
    def distribution(self) -> "pd.DataFrame":
        """One row for each outcome seen: rules, draw, player, strokes, stock_left and count."""
        import pandas as pd

        scored = [each for each in self.series if each.kind.has_scores]
        rows = [
            (each.rules, each.draw, each.player, *outcome, each.game.name)
            for each in scored
            for outcome in self.source(each).outcomes(each)
        ]
        table = pd.DataFrame(rows, columns=[*LABELS, "strokes", "stock_left", "count", "game"])
        return table if names_games(scored) else table.drop(columns="game")

    def games(
        self,
        player: Names = None,
        rules: Rules = None,
        draw: Draws = None,
        *,
        game: Games = None,
        deals: range | None = None,
    ) -> "pd.DataFrame":
        """One row for each game kept: deal, rules, draw, player, strokes and stock_left.

        With `winnable`, which has no scores, there is a column `won`. The rows are read into
        memory, so choose a player or a range of `deals` in a large run.
        """
        selected = self.select(player, rules, draw, game).series
        sources = {each: self.source_of_games(each) for each in selected if each.kind.is_played}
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
        is_mixed = not all(series.kind.has_scores for series in sources)
        tables = (
            (each, sources[each].table(each, wanted[each])) for each in wanted if wanted[each]
        )
        table = _joined({each: _outcomes(columns, is_mixed) for each, columns in tables})
        if deals is not None:
            table = table[table["deal"].between(deals.start, deals.stop - 1)].reset_index(drop=True)
        if table.empty:
            raise InputError(
                "These results kept no games for that choice of players and deals. "
                "Choose deals that were played, without --no-rows, or use `distribution`."
            )
        return table

    def source_of_games(self, series: Series) -> Store:
        """Of the runs that hold a series, the one with most per-game rows."""
        return max(self._holders[series], key=lambda store: total(store.with_games(series)))

    @property
    def odds(self) -> "pd.DataFrame":
        """One row for each deal of the fair optimum: `win_probability` or `expected_strokes`."""
        wanted = [each for each in self.series if each.kind.has_odds and self.deals(each)]
        table = _joined({each: self._odds(each) for each in wanted})
        return table if wanted else table.assign(win_probability=[])

    def _odds(self, series: Series) -> Columns:
        return self.source(series).table(series, self.source(series).completed(series))

    def paired(
        self, a: Selector, b: Selector, rules: Rules = None, draw: Draws = None, game: Games = None
    ) -> PairedCounts:
        """Any two series on the deals that they share, as a minus b.

        Each is a player, under `rules` and `draw`, or a tuple `(player, rules, draw)`.

        >>> import golfsim
        >>> results = golfsim.run(deals=1000, rules=["strict", "wrap"], players="tallest")
        >>> results.paired(("tallest", "wrap"), ("tallest", "strict")).win_ratio().low > 5
        True
        """
        return self.pairing.counts(*(self.find(each, rules, draw, game) for each in (a, b)))

    def save_pairs(self) -> list[Path]:
        """Keep the paired counts used so far, so that they outlive the per-game rows.

        Each goes to `pairs.parquet` in the folder of its first series. Returns the files.
        """
        return self.pairing.save()

    def display(
        self, details: bool = False, *, objective: str | None = None, scoring: str | None = None
    ) -> Display:
        shown = self.judged(objective, scoring)
        return summary_display(shown, 0.95, details).noting(self.notices())


def load(*folders: PathName | Iterable[PathName]) -> Results:
    """Open one result folder, or several as one. It runs no code from them.

    A series that is in two folders is taken once, from the one with more deals.

    >>> import golfsim
    >>> _ = golfsim.run(deals=1000, players="tallest", out="my-run")
    >>> load("my-run").players
    ['tallest']
    """
    return Results(*map(open_folder, folder_paths(folders)))


def as_results(given: ResultsOrFolders) -> Results:
    """Results as they are, or else opened from the name of a folder or a list of them."""
    if isinstance(given, Results):
        return given
    if not isinstance(given, str | PathLike | Iterable) or hasattr(given, "columns"):
        raise InputError(
            "Give the results of `golfsim.run` or `golfsim.load`, or the name of their folder, "
            f"not a {type(given).__name__}."
        )
    return load(given)


def _outcomes(games: Columns, is_mixed: bool) -> dict[str, Any]:
    """Beside a player with no scores: with `won`, and scores of a type that can be missing."""
    import pandas as pd

    if "won" in games:
        return games
    scores = {name: games[name] for name in ("strokes", "stock_left")}
    if is_mixed:
        scores = {"won": games["strokes"] == 0} | {x: pd.array(games[x], "Int16") for x in scores}
    return {"deal": games["deal"], **scores}


def _joined(tables: dict[Series, dict[str, Any]]) -> "pd.DataFrame":
    """Some series' columns end to end, with each row's series named after its deal."""
    import pandas as pd

    if not tables:
        return pd.DataFrame(columns=["deal", *LABELS])
    parts = [pd.DataFrame(columns, copy=False) for columns in tables.values()]
    frame = pd.concat(parts, ignore_index=True)
    places = {name: at for at, name in enumerate(LABELS, start=1)}
    if names_games(tables):
        places["game"] = frame.shape[1] + len(LABELS)
    for name, place in places.items():
        names = pd.Categorical([str(getattr(series, name)) for series in tables])
        frame.insert(place, name, names.repeat([len(part) for part in parts]))
    return frame
