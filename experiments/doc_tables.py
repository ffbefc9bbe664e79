"""The tables of results in the manual, each between a `<!-- name -->` line and its command."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from math import hypot, isnan
from pathlib import Path

import pandas as pd

import golfsim
from golfsim import Estimate, Results
from golfsim.common.numbers import decimals, estimate_in, estimate_text
from golfsim.common.statistics.intervals import rate_interval
from golfsim.common.text import count_text
from golfsim.game.rules import END_RULES

LADDER = ("random", "tallest", "expert", "master", "fair-optimum", "winnable")
HEADLINE = ("random", "tallest", "expert", "fair-optimum", "winnable")
HOLDING_BACK = ("expert", "master", "fair-optimum", "perfect")
EXPERT, MASTER, BEST = (f"{name}(objective=strokes)" for name in LADDER[2:5])
CADDIE = "caddie(buried=3, links=0, thin=2, tight=1)"
SCORERS = (BEST, MASTER, "master", EXPERT, "expert", CADDIE, "caddie", "tallest", "random")
ROLES = {
    EXPERT: "trained for score",
    BEST: "the lowest with the stock face down",
    "random": "any play",
    "tallest": "the commonest tip",
    "expert": "plans each run",
    "master": "looks two draws ahead",
    "fair-optimum": "the best with the stock face down",
    "perfect": "perfect play, seeing the stock",
    "winnable": "perfect play, seeing the stock",
}
PUBLISHED = {
    ("golf", "strict"): "about 26",
    ("golf", "wrap"): "about 93",
    ("black-hole", "wrap"): "86.944 (Blake and Gent); 86.9413 (Shlomi Fish)",
    ("all-in-a-row", "wrap"): "67.1 (Fish)",
    ("tripeaks", "wrap"): "97.1, of 1,500 deals (Mitchell Chung)",
}
RESULTS = Path(__file__).parents[1] / "results"
STUDY = ("heuristics", "skill", "fair-optimum", "winnable")
SCORE_STUDY = ("score", "best-score")
PYRAMIDS = ("relaxed-pyramid", "pyramid", "classic-pyramid")
PAGES = ("README.md", "docs/findings.md", "docs/strategy.md", "docs/pyramid.md")
MAIN_RULES = ("strict", "wrap")
_TABLE = re.compile(r"^<!-- ([\w-]+) -->\n(?:\|.*\n)*(?:\n<sub>.*\n)?", re.MULTILINE)

Rows = list[list[str]]


def plus_minus_text(estimate: Estimate, *, signed: bool = False) -> str:
    """For citing: the value, and the distance to the farther end of its interval."""
    if isnan(estimate.value):
        return ""
    digits = max(decimals(estimate.half_width / 2), 1)
    return f"{estimate.value:{'+' if signed else ''}.{digits}f} ±{estimate.reach:.{digits}f}"


def chance_text(estimate: Estimate) -> str:
    """A probability and its interval, however near to 0 or 1 it is."""
    if estimate.low > 0.99999:
        return ">99.999%"
    if estimate.high < 1e-6:
        value, low, high = (f"{100 * number:.2g}" for number in estimate)
        return f"{value}% ({low} to {high})"
    return estimate_text(estimate, percent=True)


def command_for(name: str) -> str:
    return f"python experiments/rebuild.py {name}"


def footnote(name: str) -> str:
    return f"\n<sub>To rebuild: `{command_for(name)}`</sub>\n"


def save_csv(table: pd.DataFrame, name: str) -> None:
    cited = table.assign(rebuilt_by=command_for(name))
    cited.to_csv(RESULTS / "tables" / name, index=False, lineterminator="\n")


def with_current_tables(page: str, results: Results) -> str:
    def current(marked: re.Match[str]) -> str:
        header, *rows = TABLES[marked[1]](results)
        lines = (f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
        return f"<!-- {marked[1]} -->\n{''.join(lines)}{footnote(marked[1])}"

    return _TABLE.sub(current, page)


def _percent(estimate: Estimate, signed: bool = False) -> str:
    return plus_minus_text(Estimate(*(100 * each for each in estimate)), signed=signed)


def _sizes(counts: Iterable[int]) -> str:
    """One figure if all the cells of a row share it, or else one for each."""
    texts = [count_text(int(count)) for count in counts]
    return texts[0] if len(set(texts)) == 1 else " / ".join(texts)


def _deals(results: Results, player: str, ends: Iterable[str], draw: str) -> str:
    return _sizes(results.deals(results.find(player, end, draw)) for end in ends)


def _win_rates(results: Results, players: Sequence[str], ends: Sequence[str], draw: str) -> Rows:
    return [["Player", *(f"`{end}`" for end in ends), "Deals"]] + [
        [
            f"`{player}`: {ROLES[player]}",
            *(_percent(results.win_rate(player, end, draw)) for end in ends),
            _deals(results, player, ends, draw),
        ]
        for player in players
    ]


@cache
def with_scores() -> Results:
    return golfsim.load(RESULTS / name for name in (*STUDY, *SCORE_STUDY))


def _headline(results: Results) -> Rows:
    header, *wins = _win_rates(results, HEADLINE, list(END_RULES), "any")
    results, blank = with_scores(), [""] * (len(header) - 1)
    scores = [
        [
            f"`{player}`: {ROLES[player]}",
            *(plus_minus_text(results.mean_score(player, end, "any")) for end in END_RULES),
            _deals(results, player, END_RULES, "any"),
        ]
        for player in ("random", "tallest", EXPERT, BEST, "perfect")
    ]
    return [header, ["**Percent won**", *blank], *wins, ["**Mean strokes**", *blank], *scores]


def _gap(one: Estimate, other: Estimate) -> Estimate:
    """As if the two were independent. Where they share deals, that only widens the interval."""
    below = hypot(one.value - one.low, other.high - other.value)
    above = hypot(one.high - one.value, other.value - other.low)
    return Estimate(gap := one.value - other.value, gap - below, gap + above)


def _scores(_: Results) -> Rows:
    results = with_scores()

    def cell(player: str, end: str) -> str:
        mean, best = (results.mean_score(each, end, "any") for each in (player, BEST))
        above = plus_minus_text(_gap(mean, best), signed=True)
        return f"**{plus_minus_text(mean)}**" if player == BEST else above

    return [["Player", *(f"`{end}`" for end in END_RULES), "Deals"]] + [
        [f"`{player}`", *(cell(player, end) for end in END_RULES), deals]
        for player in (*SCORERS, "perfect")
        for deals in [_deals(results, player, END_RULES, "any")]
    ]


def _trade(_: Results) -> Rows:
    results, rows = with_scores(), [["", *(f"`{end}`" for end in END_RULES), "Deals"]]
    for cost, mean, text in (
        ("Strokes that {} adds by playing to win", results.mean_score, plus_minus_text),
        ("Points of win rate that {} loses by playing for score", results.win_rate, _percent),
    ):
        for pair in (("expert", EXPERT), ("master", MASTER)):
            gaps = (_gap(*(mean(each, end, "any") for each in pair)) for end in END_RULES)
            deals = " and ".join(_deals(results, each, END_RULES, "any") for each in pair)
            rows.append([cost.format(f"`{pair[0]}`"), *map(text, gaps), deals])
    return rows


def _wrapping(results: Results) -> Rows:
    *ends, wrap = END_RULES
    rows = [["Player", *(f"Over `{end}`" for end in ends), "Deals"]]
    for player in (*LADDER[:4], "perfect"):
        pairs = [results.paired((player, wrap), (player, end), draw="any") for end in ends]
        ratios = (plus_minus_text(pair.win_ratio()) for pair in pairs)
        rows.append([f"`{player}`", *ratios, _sizes(pair.deals for pair in pairs)])
    return rows


def _rounds(_: Results) -> Rows:
    targets = {"9 holes under 90": (9, "strokes", 90), "18 under 180": (18, "strokes", 180)}
    targets["Par: 9 holes in 45 or under"] = (9, "traditional", 46)
    rows = [["Rules", "Player", *targets, "Median game", "Deals"]]
    results, players = with_scores(), (*LADDER[:3], MASTER, BEST)
    for end, player in ((end, player) for end in MAIN_RULES for player in players):
        totals = (
            golfsim.round_totals(
                results, player, end, "any", holes=holes, scoring=scoring
            ).chance_under(under)
            for holes, scoring, under in targets.values()
        )
        median = results.median(player, end, "any")
        middle = " to ".join(dict.fromkeys(f"{each:g}" for each in (median.low, median.high)))
        deals = _deals(results, player, [end], "any")
        rows.append([f"`{end}`", f"`{player}`", *map(chance_text, totals), middle, deals])
    return rows


def _tips(results: Results) -> Rows:
    wins, strokes = (
        finding.table.set_index(["subject", "rules"])
        for finding in golfsim.claims(results, only=["tips-in-wins", "tips-in-strokes"]).values()
    )
    rows = [["Tip", "On", "Wins, `strict`", "`wrap`", "Strokes saved, `strict`", "`wrap`", "Deals"]]
    for subject in wins.index.unique("subject"):
        cells = []
        for table, scale in ((wins, 100), (strokes, 1)):
            for found in (table.loc[subject, end] for end in MAIN_RULES):
                gain = Estimate(*(scale * found[name] for name in Estimate._fields))
                mark = "" if found["verdict"] == "negligible" else "**"
                cells.append(f"{mark}{plus_minus_text(gain, signed=True)}{mark}")
        rows.append([*subject.split(" on "), *cells, _sizes(wins.loc[subject, "deals"])])
    return rows


def _strategy(_: Results) -> Rows:
    results, ends = golfsim.load(RESULTS / "strategy"), ["strict", "no-wrap", "wrap"]
    return [["Player", *(f"`{end}`" for end in ends), "Deals"]] + [
        [
            f"`{player}`",
            *(_percent(results.win_rate(player, end)) for end in ends),
            _deals(results, player, ends, "any"),
        ]
        for player in results.players
    ]


def _fair(_: Results) -> Rows:
    table = pd.read_csv(RESULTS / "tables" / "fair.csv")
    rows = [["Game", "Rules", "`expert`", "`master`", "Deals"]]
    for (game, rules), found in table.groupby(["game", "rules"], sort=False):
        rates = (_percent(estimate_in(row, "win_rate")) for row in found.to_dict("records"))
        rows.append([f"`{game}`", f"`{rules}`", *rates, _sizes(found["deals"])])
    return rows


def _family(_: Results) -> Rows:
    table = pd.read_csv(RESULTS / "tables" / "family.csv")
    players = ["`random`", "`tallest`", "Tuned `caddie`", "Perfect play"]
    rows = [["Game", "Rules", *players, "Its deals", "Published"]]
    for (game, rules), found in table.groupby(["game", "rules"], sort=False):
        rates = {
            row["player"].partition("(")[0]: _percent(estimate_in(row, "win_rate"))
            for row in found.to_dict("records")
        }
        cells = (rates.get(each, "") for each in ("random", "tallest", "caddie", "winnable"))
        solved = count_text(int(found["deals"].iloc[-1]))
        rows.append([f"`{game}`", f"`{rules}`", *cells, solved, PUBLISHED.get((game, rules), "")])
    return rows


def _pyramid(_: Results) -> Rows:
    games = [golfsim.load(RESULTS / game) for game in PYRAMIDS]
    players = sorted(games[0].players, key=lambda player: games[0].win_rate(player).value)
    return [["Player", *(f"`{game}`" for game in PYRAMIDS), "Deals"]] + [
        [
            f"`{player}`",
            *(_percent(each.win_rate(player)) for each in games),
            _sizes(each.deals(each.find(player)) for each in games),
        ]
        for player in players
    ]


def _pyramid_ceilings(_: Results) -> Rows:
    rows = [["`goal`", "`passes`", "`cover_pairs`", "Can be won", "Deals", "Published"]]
    for row in pd.read_csv(RESULTS / "pyramid-ceilings.csv").itertuples():
        rules = row.goal, row.passes, str(row.cover_pairs).lower()
        rate = _percent(rate_interval(row.wins, row.deals))
        rows.append([*rules, rate, _sizes([row.deals]), str(row.published_percent)])
    return rows


TABLES = {
    "pyramid": _pyramid,
    "pyramid-ceilings": _pyramid_ceilings,
    "strategy": _strategy,
    "family": _family,
    "fair": _fair,
    "headline": _headline,
    "scores": _scores,
    "trade": _trade,
    "win-rates": lambda results: _win_rates(results, LADDER, list(END_RULES), "any"),
    "win-rates-stuck": lambda results: _win_rates(results, HOLDING_BACK, list(END_RULES), "stuck"),
    "wrapping": _wrapping,
    "rounds": _rounds,
    "tips": _tips,
}
