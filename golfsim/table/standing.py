"""A person's record: their wins and strokes beside built-in players' on the same deals, and rounds.

Whether a game counts is settled before its cards are seen. So nothing that a person does in a bad
game, such as asking for a hint or leaving it, can take it out of their record. It stands as if
given up there, and no play could have left more cards than that.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from golfsim.common.display import Display, Shown
from golfsim.common.errors import InputError
from golfsim.common.files import PathName
from golfsim.common.notices import Notify, showing_progress, warn
from golfsim.common.numbers import brief_text, estimate_in
from golfsim.common.statistics.intervals import NO_ESTIMATE, Estimate, mean_interval, rate_interval
from golfsim.common.text import counted
from golfsim.engines.python_engine import NO_MOVE
from golfsim.game.deals.decks import Deck
from golfsim.game.position import line_of
from golfsim.game.rules import PAIRS, Variant
from golfsim.game.scoring import STROKES, WIN, Objective, Outcome, has_tiers
from golfsim.players.loading import load_player
from golfsim.results.analysis.results import load
from golfsim.results.played import History, Played
from golfsim.studies.claims.stated import claimed_rate
from golfsim.table.luck import handicap, has_luck, luck_of, without_luck, without_strokes_luck

SCORER = "expert(objective=strokes)"
BEST_SCORE = Path(__file__).with_name("best-score")  # A copy of those published results.
RIVALS = {
    "random": "makes any play",
    "tallest": "plays from the tallest pile",
    "caddie": "goes by five rules of thumb",
    "expert": "has learned to win",
    SCORER: "plays for score",
}
ALONE, HELPED, PICKED, PRACTICE = "on your own", "with help", "picked deals", "practice"
_GROUPS = {"dealt": ALONE, "practice": PRACTICE, "picked": PICKED, "beside": "beside a table"}
_LATEST_ROUNDS, _LATEST_GAMES = 5, 20


@dataclass(frozen=True, eq=False, repr=False)
class Standing(Shown):
    """Your wins, strokes and handicap. Every random deal counts, as far as you got without help."""

    table: pd.DataFrame
    """A row for each game, rules, group and player, with 95% intervals. The headline is first."""

    rounds: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row for each round that you finished."""

    def display(self) -> Display:
        return _standing_display(self)


def standing(
    out: PathName | None = None, *, progress: bool = False, notify: Notify = warn
) -> Standing:
    """Your win rate, mean strokes and handicap at the table, beside the built-in players'.

    `out` is the folder of games, if it is not the usual one.

    >>> import golfsim
    >>> table = golfsim.play(out="my-first-games")
    >>> print(standing("my-first-games"))
    You have finished no games yet. Start with `golfsim play`.
    """
    kept, games = _opened(out, progress, notify)
    on_table, by_number = kept.seat().game, {each.number: each for each in games}
    waiting, trouble = list(filter(is_unmeasured, on_record(games, on_table))), None
    with showing_progress(progress) as report:
        for done, played in enumerate(waiting, start=1):
            by_number[played.number] = played = _measured(played)
            try:
                keep_measures(kept, played)
            except InputError as error:
                trouble = error
            report(done / len(waiting), f"Measured {done:,} of {len(waiting):,} games")
    if trouble:
        notify(f"The record is whole, but its games must be measured again next time. {trouble}")
    kept.keep_summaries()
    return standing_of(list(by_number.values()), on_table)


def history(
    out: PathName | None = None, *, progress: bool = False, notify: Notify = warn
) -> pd.DataFrame:
    """A row for each game that you played at the table. Once it ends, `replay` opens its `file`.

    >>> import golfsim
    >>> table = golfsim.play(18, out="my-deals")
    >>> history("my-deals")[["deal", "group", "finished"]].values.tolist()
    [[18, 'picked deals', False]]
    """
    kept, games = _opened(out, progress, notify)
    rows = [
        [*(cell(played, group) for cell in _COLUMNS.values()), str(kept.path(played.number))]
        for played, group in _grouped(games)
    ]
    return pd.DataFrame(rows, columns=[*_COLUMNS, "file"], dtype=object).convert_dtypes()


_COLUMNS: dict[str, Callable[[Played, str], object]] = {
    "number": lambda played, _: played.number,
    "started": lambda played, _: played.started,
    "game": lambda played, _: played.variant.game.name,
    "rules": lambda played, _: played.rules,
    "draw": lambda played, _: played.draw,
    "deck": lambda played, _: played.deal and played.deck,
    "deal": lambda played, _: played.deal,
    "group": lambda played, group: HELPED if group == ALONE and played.is_helped else group,
    "finished": lambda played, _: played.is_finished,
    "abandoned": lambda played, _: played.is_abandoned,
    "won": lambda played, _: played.is_won,
    "strokes": lambda played, _: played.summary.strokes,
    "own_strokes": lambda played, _: played.own_strokes,
    "hints": lambda played, _: played.hints,
    "undos": lambda played, _: played.undos,
    "luck": lambda played, _: played.measured and played.measured["luck"],
    "moves": lambda played, _: played.summary.moves,
    "round": lambda played, _: played.round and played.round["first"],
    "hole": lambda played, _: played.round and played.round["hole"],
}


def _opened(out: PathName | None, progress: bool, notify: Notify) -> tuple[History, list[Played]]:
    kept = History(out)
    if out is not None and not kept.folder.exists():
        raise InputError(f"There is no folder {kept.folder}. Name the one that `play` was given.")
    games = kept.games(progress=progress)
    for problem in kept.problems:
        notify(problem)
    return kept, games


def rivals_in(variant: Variant) -> list[str]:
    return [name for name in RIVALS if load_player(name).plays(variant)]


def is_unmeasured(played: Played) -> bool:
    return played.kind != "beside" and "strokes_luck" not in (played.measured or {})


def _measured(played: Played) -> Played:
    """With its luck so far, and how its rivals do on that deal. What was measured before stays."""
    variant, start, key = played.variant, played.start, 0
    if played.deal is not None:
        key = Deck(played.deck, game=variant.game).player_key(played.deal)

    def luck(moves: Sequence[int], aim: Objective) -> float:
        if played.kind != "dealt":
            return 0.0
        ranks = np.array([[card.rank for card in (*start.cards, *start.set_aside)]], np.int8)
        return float(luck_of(variant, ranks, np.array([[*moves, NO_MOVE]], np.int8), aim)[0])

    made = played.line.moves if played.before_undo is None else played.before_undo
    own = made[: played.moves_at_help]
    lines = {name: load_player(name).moves(start, variant, key) for name in rivals_in(variant)}
    rivals = {name: line_of(start, moves, variant)[-1].cards_left for name, moves in lines.items()}
    found: dict[str, Any] = {"luck": luck(own, WIN), "strokes_luck": luck(own, STROKES)}
    if SCORER in rivals:
        found["par"] = float(without_strokes_luck(rivals[SCORER], luck(lines[SCORER], STROKES)))
    earlier = played.measured or {"rivals": {}}
    return replace(played, measured=found | earlier | {"rivals": rivals | earlier["rivals"]})


def keep_measures(kept: History, played: Played) -> None:
    """Unless the game has been played on meanwhile."""
    played = _measured(played) if is_unmeasured(played) else played
    with kept.locked():
        if kept.read(played.number).version == played.version:
            kept.write(played)
            kept.read(played.number)  # For its summary, while the moves are fresh.


def measuring(kept: History, games: Sequence[Played]) -> list[tuple[Hashable, Callable[[], None]]]:
    """A job for each game that is not yet measured, the latest first."""
    waiting = filter(is_unmeasured, reversed(games))
    return [((each.number, each.version), partial(keep_measures, kept, each)) for each in waiting]


def on_record(games: Sequence[Played], on_table: int) -> list[Played]:
    """A random deal counts even unfinished, unless it is being played. Others count once over."""
    return [
        each
        for each in games
        if each.kind != "beside"
        and (each.is_over or (each.kind == "dealt" and each.number != on_table))
    ]


def _grouped(games: Sequence[Played]) -> Iterator[tuple[Played, str]]:
    """Cards that have been seen before are a picked deal, however they came."""
    seen = set()
    for played in games:
        is_known = played.summary.cards in seen and played.kind == "dealt"
        seen.add(played.summary.cards)
        yield played, PICKED if is_known else _GROUPS[played.kind]


def standing_of(games: Sequence[Played], on_table: int) -> Standing:
    """Figures that wait for games to be measured are missing."""
    counting = {each.number for each in on_record(games, on_table)}
    groups: dict[tuple[Variant, str], list[Played]] = {}
    rounds: dict[int, list[Played]] = {}
    for played, group in _grouped(games):
        if played.number in counting:
            groups.setdefault((played.variant, group), []).append(played)
        if played.round and played.is_over:
            rounds.setdefault(played.round["first"], []).append(played)
    order = sorted(groups, key=lambda key: (key[1] != ALONE, -len(groups[key])))
    return Standing(
        pd.DataFrame(row for key in order for row in _rows(*key, groups[key])),
        pd.DataFrame(row for holes in rounds.values() if (row := _round(holes))["finished"]),
    )


def _rows(variant: Variant, group: str, games: list[Played]) -> Iterator[dict[str, Any]]:
    def row(player: str, strokes: list[int] | None) -> dict[str, Any]:
        low, high = claimed_rate(variant) or (None, None)
        wins, rate, mean = None, NO_ESTIMATE, NO_ESTIMATE
        if strokes:
            wins, counts = strokes.count(0), np.bincount(strokes, minlength=most + 1)
            rate, mean = rate_interval(wins, len(games)), mean_interval(range(most + 1), counts)
        own = games if player == "you" else []
        return {
            **{"game": variant.game.name, "rules": variant.rules, "draw": variant.draw},
            **{"group": group, "player": player, "games": len(games), "wins": wins},
            **rate.columns("win_rate"),
            **NO_ESTIMATE.columns("without_luck"),
            **{"claimed_low": low, "claimed_high": high},
            "helped": sum(each.is_helped for each in own),
            "helped_wins": sum(each.is_helped and each.is_won for each in own),
            "unfinished": sum(not each.is_over for each in own),
            **mean.columns("mean_strokes"),
            **NO_ESTIMATE.columns("handicap"),
            "handicap_above": None,
        }

    most = variant.game.most_strokes
    strokes = [each.own_strokes if group == ALONE else each.summary.strokes for each in games]
    if any(map(is_unmeasured, games)):
        yield row("you", strokes)
        yield from (row(name, None) for name in rivals_in(variant))
        return
    yield row("you", strokes) | (_without_luck(variant, games) if group == ALONE else {})
    rivals = [each.measured["rivals"] for each in games if each.measured]
    for name in RIVALS:
        if all(name in each for each in rivals):
            yield row(name, [each[name] for each in rivals])


def _without_luck(variant: Variant, games: list[Played]) -> dict[str, Any]:
    """The win rate, where cards are hidden; and the handicap, where some player sets a par."""
    measures = pd.DataFrame(each.measured for each in games)
    # Format 1 did not keep the moves before an undo, so up to its last, luck is left in.
    undone = [at for at, x in enumerate(games, start=1) if x.undos and x.before_undo is None]
    luck = measures[["luck", "strokes_luck"]].to_numpy(float, copy=True)
    luck[: max(undone, default=0)] = 0
    strokes, most = np.array([each.own_strokes for each in games]), variant.game.most_strokes
    rate = without_luck(strokes == 0, luck[:, 0]) if has_luck(variant) else NO_ESTIMATE
    scores, found, above = without_strokes_luck(strokes, luck[:, 1]), NO_ESTIMATE, None
    if best := best_mean(variant):
        found, above = handicap(scores, best.value, most, best.half_width), "the best fair play"
    elif "par" in measures and measures["par"].notna().all():
        found, above = handicap(scores, measures["par"], most), SCORER
    return rate.columns("without_luck") | found.columns("handicap") | {"handicap_above": above}


@cache
def best_mean(variant: Variant) -> Estimate | None:
    """The fewest strokes that fair play can leave on average, where that is known."""
    known = load(BEST_SCORE)
    return next((known.mean(x, STROKES) for x in known.series if x.variant == variant), None)


def _round(holes: Sequence[Played]) -> dict[str, Any]:
    """The totals of the holes that are over. The opponent's is None until all are measured."""
    first, done = holes[0], [each for each in holes if each.is_over]
    assert first.round
    theirs = list(map(_opponents_strokes, done))
    return {
        **{"started": first.started, "game": first.variant.game.name, "rules": first.rules},
        **{"holes": first.round["holes"], "opponent": first.round["opponent"]},
        "finished": len(done) == first.round["holes"],
        "helped": sum(each.is_helped for each in done),
        "strokes": sum(each.summary.strokes for each in done),
        "opponent_strokes": None if None in theirs else sum(filter(None, theirs)),
    }


def _opponents_strokes(hole: Played) -> int | None:
    assert hole.round
    return hole.measured["rivals"].get(hole.round["opponent"]) if hole.measured else None


def _verdict(totals: Any) -> str:
    if pd.isna(totals["opponent_strokes"]):
        return "Your opponent is still playing."
    lead, is_over = int(totals["opponent_strokes"] - totals["strokes"]), totals["finished"]
    verb = ("won" if lead > 0 else "lost") if is_over else ("lead" if lead > 0 else "trail")
    tie = "You tied." if is_over else "You are level."
    return f"You {verb} by {counted(abs(lead), 'stroke')}." if lead else tie


def scorecard(holes: Sequence[Played]) -> dict[str, Any]:
    """The opponent's score on a hole is told only once you have yours."""
    totals, last = _round(holes), holes[-1].round or {}
    opponent, shows_tiers = totals["opponent"], has_tiers(holes[0].variant.game)

    def row(hole: object, own: int, tier: str, other: int | None) -> dict[str, str]:
        found = {"hole": str(hole), "you": str(own)} | ({"tier": tier} if shows_tiers else {})
        return found | {opponent: "…" if other is None else str(other)}

    rows = [
        row(x.round["hole"], score.strokes, score.tier, _opponents_strokes(x))
        for x in holes
        if x.round and x.is_over
        for score in [Outcome(x.summary.strokes, x.summary.stock_left)]
    ]
    title = f"Hole {last['hole']} of {last['holes']}, against {opponent}."
    if rows:
        rows.append(row("total", totals["strokes"], "", totals["opponent_strokes"]))
        title += " You gave up the round." if "given_up" in last else f" {_verdict(totals)}"
    return {"title": title, "rows": rows, "notes": ["Strokes are the cards left. Fewest wins."]}


def _standing_display(standing: Standing) -> Display:
    if standing.table.empty:
        return Display("You have finished no games yet. Start with `golfsim play`.", [])
    records, rows, notes = standing.table.to_dict("records"), [], []
    for row in records:
        heading = {"game": f"{row['game']}, {row['group']}", "rules": _end_rule(row)}
        heading |= {"draw": row["draw"], "sight": ""}
        won = "measuring…" if pd.isna(row["wins"]) else f"{row['wins']:,.0f} of {row['games']:,}"
        figures = estimate_in(row, "win_rate"), estimate_in(row, "mean_strokes")
        rows.append(heading | _cells(row["player"], won, *figures))
        if not isnan(row["without_luck"]):
            sharper = estimate_in(row, "without_luck")
            rows.append(heading | _cells("you, without the luck", "", sharper))
        if row["player"] == "you" and row["group"] == ALONE:
            notes += _remarks(row)
    for totals in standing.rounds.tail(_LATEST_ROUNDS).to_dict("records"):
        helped = f", with help on {totals['helped']}" if totals["helped"] else ""
        notes.append(
            f"Round of {totals['started'][:10]}, {totals['game']} against {totals['opponent']}: "
            f"{totals['strokes']} strokes in {totals['holes']} holes{helped}. {_verdict(totals)}"
        )
    if standing.table["wins"].isna().any():
        notes.insert(0, "Not final: the rivals, and the luck, of some games are being measured.")
    return Display(_headline(records[0]), rows, notes + _meanings(standing.table))


def _cells(player: str, won: str, rate: Estimate, mean: Estimate = NO_ESTIMATE) -> dict[str, str]:
    value, span = ("", "") if isnan(rate.value) else _rate(rate)
    is_wide = mean.half_width > 1  # And then far from symmetric.
    strokes = "{:.1f} ({:.0f} to {:.0f})".format(*mean) if is_wide else brief_text(mean)
    cells = {"player": player, "won": won, "win rate": value, "95% interval": span}
    return cells | {"mean strokes": strokes}


def _end_rule(row: Any) -> str:
    return "" if row["rules"] == PAIRS else row["rules"]


def _game(row: Any) -> str:
    return f"{row['game']} ({row['rules']} rules)" if _end_rule(row) else row["game"]


def _headline(first: Any) -> str:
    games = f"{counted(int(first['games']), 'game')} of {_game(first)}"
    title = f"You won {first['wins']:,.0f} of {games}, {first['group']}."
    sharper, said = estimate_in(first, "without_luck"), []
    if not isnan(sharper.value):
        said.append("your win rate is about {} ({})".format(*_rate(sharper)))
    if not isnan(first["handicap"]):
        said.append(_handicap(first))
    return f"{title} With the luck taken out, {', and '.join(said)}." if said else title


def _handicap(row: Any) -> str:
    return "your handicap is {:z.0f} ({:z.0f} to {:z.0f})".format(*estimate_in(row, "handicap"))


def _remarks(row: Any) -> list[str]:
    said = []
    if not isnan(row["handicap"]):
        said.append(f"{_handicap(row)}: strokes in nine holes above {row['handicap_above']}.")
    if helped := row["helped"]:
        said.append(
            f"you had help in {counted(helped, 'game')}, and went on to win {row['helped_wins']:,}."
            " Each counts as lost, by the cards left when the help began."
        )
    if waiting := row["unfinished"]:
        said.append(f"you left {counted(waiting, 'game')} unfinished, and so lost for now.")
    if pd.notna(row["claimed_low"]):
        band = f"{100 * row['claimed_low']:g} to {100 * row['claimed_high']:g}%"
        said.append(f"guides claim that people win {band}.")
    later = (each[0].upper() + each[1:] for each in said[1:])
    return [" ".join([f"In {_game(row)},", said[0], *later])] if said else []


def _meanings(table: pd.DataFrame) -> list[str]:
    rivals = "; ".join(f"{x} {does}" for x, does in RIVALS.items() if x in set(table["player"]))
    luck = (
        '"Without the luck" allows for how kind your cards were, so it settles sooner than a '
        "plain count."
    )
    return [
        "Strokes are the cards left. Every random deal counts, but for the one on the table, as "
        "far as you got with no hint, undo or tutor. Practice and picked deals count apart.",
        "An interval is where your long-run figure probably lies: such ranges hold it 19 "
        "times in 20, and narrow as you play more.",
        *[luck] * bool(table["without_luck"].notna().any()),
        f"The rivals are programs that played your very deals, and saw no hidden card: {rivals}.",
    ]


def _rate(rate: Estimate) -> tuple[str, str]:
    """Its value and its interval."""
    digits = int(rate.half_width <= 0.03)
    return f"{rate.value:.{digits}%}", f"{100 * rate.low:.{digits}f} to {rate.high:.{digits}%}"


def history_display(games: pd.DataFrame) -> Display:
    if games.empty:
        return Display("You have played no games yet. Start with `golfsim play`.", [])
    rows = [
        {
            "number": str(row["number"]),
            "day": row["started"][:10],
            "of": ", ".join(filter(None, [row["game"], _end_rule(row)])),
            "result": _result(row),
            "group": _group(row),
        }
        for row in games.tail(_LATEST_GAMES).to_dict("records")
    ]
    return Display(f"You have played {counted(len(games), 'game')}. The latest are:", rows)


def _group(row: Any) -> str:
    return f"helped: counts as {row['own_strokes']}" if row["group"] == HELPED else row["group"]


def _result(row: Any) -> str:
    if row["finished"]:
        return "won" if row["won"] else f"lost by {row['strokes']}"
    return "given up" if row["abandoned"] else "unfinished"
