"""Win rates across the Golf family, and across shapes of Golf: tables and their figures.

It takes about half an hour on one core, and resumes from `results/family` if it is stopped.
"""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd
from doc_tables import PUBLISHED, RESULTS, save_csv
from matplotlib.figure import Figure

import golfsim
from golfsim.common import style
from golfsim.common.numbers import estimate_in, rough_text
from golfsim.common.style import save_figure
from golfsim.game.definitions import game_of
from golfsim.game.games import FAMILY, GAMES, Game
from golfsim.results.plots.series import rule_look, shade_look

RUNS = RESULTS / "family"
ROLES = {
    "random": "any play",
    "tallest": "the tallest column",
    "caddie": "tuned evaluator",
    "winnable": "perfect play",
}
SOLVED_DEALS = {"black-hole": 1_000_000, "double-golf": 10_000}
SEARCHED_DEALS = {
    "thieves": ("master", 3_000),
    "double-golf": ("master(effort=1)", 500),
    "tripeaks": ("master", 20_000),
    "escalator": ("master", 20_000),
}
SHAPES = {
    "columns": [(columns, 5, 16) for columns in (3, 4, 5, 6, 7)],
    "height": [(7, height, 16) for height in (1, 2, 3, 4, 5)],
    "stock": [(7, 5, stock) for stock in (4, 7, 10, 13, 16)],
    "same cards": [(5, 7, 16), (7, 5, 16), (9, 4, 15), (12, 3, 15), (18, 2, 15)],
}
COLUMNS = ["rules", "draw", "player", "deals", "wins", "win_rate", "win_rate_low", "win_rate_high"]


def rates(game: Game, rules: str, deals: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """PySolFC's deals are the ones that the published figures use."""
    players = [{"player": player, "deals": count} for player, count in deals.items()]
    asked = {"game": game, "rules": rules, "deck": "pysol", "rows": False, "progress": True}
    results = golfsim.run(players=players, out=RUNS / f"{game}-{rules}", **asked)
    for row in results.select(list(deals)).summary()[COLUMNS].to_dict("records"):
        yield {"game": game.name, **row}


def family() -> pd.DataFrame:
    rows = []
    for game in FAMILY.values():
        for rules in [game.rules] if game.rules else ["strict", "wrap"]:
            deals = {"random": "10M", "tallest": "10M"}
            if game.stock:  # An evaluator is asked only where to stop and draw.
                folder = RUNS / f"{game}-{rules}-tuning"
                tuned = golfsim.tune("caddie", rules, game=game, budget="300k", out=folder)
                deals[tuned.spec] = "100k"
            deals["winnable"] = SOLVED_DEALS.get(game.name, 100_000)
            rows += rates(game, rules, deals)
    return pd.DataFrame(rows)


def fair() -> pd.DataFrame:
    rows = []
    for name, (master, deals) in SEARCHED_DEALS.items():
        game = GAMES[name]
        played = {"expert": "10k" if name == "double-golf" else "200k", master: deals}
        rows += rates(game, game.rules, played)
    return pd.DataFrame(rows)


def shapes() -> pd.DataFrame:
    rows = []
    for varied, sizes in SHAPES.items():
        for columns, height, stock in sizes:
            size = {"columns": columns, "height": height, "stock": stock}
            game = game_of({"name": f"{columns}x{height}+{stock}", **size})
            played = rates(game, "wrap", {"tallest": "1M", "winnable": "10k"})
            rows += [{"varied": varied, **size, **row} for row in played]
    return pd.DataFrame(rows)


def family_figure(table: pd.DataFrame) -> Figure:
    games = table.groupby(["game", "rules"], sort=False)
    whole = style.new_figure(9, 7.8)
    panels = whole.subplots(4, 2, sharex=True, sharey=True).ravel()
    for ax, ((game, rules), rows) in zip(panels, games, strict=True):
        for row in rows.to_dict("records"):
            place = list(ROLES).index(row["player"].partition("(")[0])
            ax.barh(place, row["win_rate"], 0.7, color=rule_look(rules)["color"])
            style.label_bar(ax, rough_text(estimate_in(row, "win_rate")), row["win_rate"], place)
        if len(rows) < len(ROLES):
            note = "as perfect play: no card is hidden"
            ax.text(0.01, 2, note, va="center", color=style.MUTED, size=9)
        ax.set_yticks(range(len(ROLES)), ROLES.values())
        ax.set(xlim=(0, 1.15), ylim=(len(ROLES) - 0.4, -0.6), xticks=[0, 0.5, 1])
        ax.xaxis.set_major_formatter(style.PERCENT)
        known = re.search(r"[^(;,]*[^(;, ]|", PUBLISHED.get((game, rules), ""))[0]
        style.finish(
            ax,
            f"{game}, {rules} rules",
            f"published for perfect play: {known}%" if known else "",
            grid="x",
        )
    title = "Most of these games can usually be won, but not by a simple rule"
    return style.headed(
        whole, title, "share of deals won; the table has intervals and sample sizes"
    )


def shapes_figure(table: pd.DataFrame) -> Figure:
    labels = {
        "columns": "Columns, of 5 cards",
        "height": "Height, of 7 columns",
        "stock": "Stock, with 7 columns of 5",
        "same cards": "35 or 36 cards, spread wider",
    }
    whole = style.new_figure(10, 3.9)
    for ax, (varied, label) in zip(whole.subplots(1, 4, sharey=True), labels.items(), strict=True):
        for index, player in enumerate(("tallest", "winnable")):
            rows = table[(table["varied"] == varied) & (table["player"] == player)]
            sizes = rows["columns"].astype(str) + "x" + rows["height"].astype(str)
            look = shade_look("wrap", index, 2)
            ax.plot(
                rows.get(varied, sizes).astype(str), rows["win_rate"], **look, label=ROLES[player]
            )
        ax.set(xlabel=label, ylim=(-0.03, 1.03))
        style.percent_axis(ax)
        style.finish(ax, "", "")
    whole.axes[0].set_ylabel("Deals won")
    whole.legend(
        *ax.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False
    )
    title = "Many columns, short columns and a long stock each make Golf easier"
    return style.headed(whole, title, "wrap rules; the stock is 16 unless it varies or runs short")


SURVEYS = {
    "family": (family, family_figure),
    "fair": (fair, None),
    "shapes": (shapes, shapes_figure),
}


def publish(name: str) -> None:
    make, draw = SURVEYS[name]
    table = make()
    save_csv(table, f"{name}.csv")
    if draw:
        save_figure(lambda: draw(table), RESULTS / "figures" / f"{name}.png")
