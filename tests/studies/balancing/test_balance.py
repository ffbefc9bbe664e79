import csv
import json
import shutil
from html.parser import HTMLParser
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import golfsim
from golfsim import DRAW, InputError, Variant
from golfsim.game.deals.block import Block
from golfsim.game.deals.decks import Deck
from golfsim.game.position import line_of
from golfsim.players.player import Player
from golfsim.studies.balancing import counting, folder
from golfsim.studies.balancing.counting import Trials

TWINS = {"peaks": 2, "height": 4, "face_down": True, "rules": "wrap"}
SMALL = "--deals", 300, "--stock", "8-10"
RELEASED = Path(__file__).parents[2] / "data" / "balanced"
slow = pytest.mark.slow


@pytest.fixture
def levels():
    Path("levels").mkdir()
    Path("levels/level-10.json").write_text(json.dumps(TWINS | {"peaks": 3}))
    Path("levels/level-2.toml").write_text(
        'peaks = 2\nheight = 4\nface_down = true\nrules = "wrap"'
    )
    return Path("levels")


@pytest.fixture
def played(monkeypatch):
    """Stands in for play: each stock card wins 3% more of the deals. Gives what was played."""
    blocks = []

    def moves(player, variant, block, opening=None):
        blocks.append((variant.game.name, variant.game.stock, block.count))
        share = 0.03 * variant.game.stock + 0.2 * (player.parameters.get("skill", 0.5) - 0.5)
        return np.arange(block.first, block.first + block.count) * 37 % 100 < 100 * share - 1e-6

    def measured(won):
        zeros = np.zeros(len(won), int)
        return won * golfsim.load_game(TWINS).layout.cards, zeros, zeros, zeros

    def block(deck, first, count):
        return Block.from_ranks(np.ones((count, len(deck.game.pack))), 0, first, deck.game)

    monkeypatch.setattr(Player, "recorded_moves", moves)
    monkeypatch.setattr(counting, "_measured", measured)
    monkeypatch.setattr(Deck, "block", block)
    monkeypatch.setattr(Trials, "_rescued", lambda *given: 0)
    return blocks


@pytest.fixture
def drawn(monkeypatch):
    """Stands in for the figures."""
    calls, files = [], {folder.CURVE: b"curve", folder.STOCKS: b"stocks"}
    monkeypatch.setattr(folder, "_figures", lambda found: calls.append(found) or files)
    return calls


def files_in(path):
    return {file: file.read_bytes() for file in Path(path).rglob("*") if file.is_file()}


def streaks_of(moves):
    return [len([*run]) for is_draw, run in groupby(moves, DRAW.__eq__) if not is_draw]


@slow
def test_the_figures_are_those_of_run_and_of_games_played_one_by_one():
    player, deals = golfsim.load_player("person(skill=0.9)"), 300
    asked = {"stock": 12, "player": player, "deals": deals, "extra": 3, "points": "100,200,50"}
    row = golfsim.balance(TWINS, **asked).table.iloc[0]
    game = golfsim.load_game(TWINS | {"stock": 12})
    games = golfsim.run(game=game, players=player, deals=deals).games()
    won, lost = games[games["strokes"] == 0], games[games["strokes"] > 0]
    assert row["win_rate"] == len(won) / deals
    assert row["close_wins"] == (won["stock_left"] <= 2).mean()
    assert row["near_misses"] == (lost["strokes"] <= 2).mean()

    variant, longer = Variant(game=game), Variant(game=game.with_stock(15))
    streaks, rescued, points, of_wins = [], 0, [], []
    for number in range(1, deals + 1):
        key = Deck(game=game).player_key(number)
        moves = player.moves(golfsim.deal(number, game=game), variant, key)
        streaks.append(max(streaks_of(moves), default=0))
        points.append(sum(100 + n * 200 for streak in streaks_of(moves) for n in range(streak)))
        stuck = line_of(golfsim.deal(number, game=longer.game), moves, longer)[-1]
        if stuck.cards_left:
            rescued += not line_of(stuck, player.moves(stuck, longer, key), longer)[-1].cards_left
        else:
            points[-1] += 50 * (12 - moves.count(DRAW))
            of_wins.append(points[-1])
    assert row["mean_longest_streak"] == pytest.approx(sum(streaks) / deals)
    assert row["rescued"] == rescued / len(lost) > 0
    assert row["mean_points"] == pytest.approx(sum(points) / deals)
    for stars, thirds in (("two_stars", 2), ("three_stars", 1)):
        reached = (x for x in of_wins if 3 * sum(y >= x for y in of_wins) >= thirds * len(of_wins))
        assert row[f"{stars}_low"] < row[stars] == max(reached) < row[f"{stars}_high"]


@slow
@pytest.mark.parametrize(
    ("name", "stock"), [("tripeaks", 23), ("tripeaks", 21), ("double-golf", 40)]
)
def test_extra_cards_come_from_those_set_aside_and_then_from_a_fresh_pack(name, stock):
    game, deals = golfsim.load_game(name).with_stock(stock), 150
    row = golfsim.balance(name, stock=stock, player="first", deals=deals, rules="wrap").table.iloc[
        0
    ]
    fresh = Deck(seed=counting._FRESH_PACK).block(1, deals).ranks
    outcomes = []
    for own, more in zip(Deck(game=game).block(1, deals).ranks.tolist(), fresh, strict=True):
        cards, layout = iter([*own, *more]), game.layout
        piles = [[next(cards) for _ in range(size)] for size in layout.sizes]
        top, draws = next(cards), 0
        while any(piles) and draws <= stock + 5:
            free = (
                p
                for p, on in zip(piles, layout.covered_by, strict=True)
                if not any(piles[n] for n in on)
            )
            if pile := next((p for p in free if p and (p[-1] - top) % 13 in (1, 12)), None):
                top = pile.pop()
            else:
                top, draws = next(cards), draws + 1
        outcomes += [not any(piles)] if draws > stock else []
    assert row["rescued"] == sum(outcomes) / len(outcomes) > 0


@slow
def test_the_search_finds_the_stock_that_playing_every_size_does():
    levels = [TWINS | {"name": str(target)} for target in (5, 30, 62, 80)]
    asked = {"target": {x["name"]: int(x["name"]) for x in levels}, "deals": 3000}
    searched, every = (golfsim.balance(levels, stock=x, **asked) for x in (None, "0-32"))
    pd.testing.assert_frame_equal(searched.nearest, every.nearest)


def test_the_search_plays_few_sizes_and_the_levels_own(played):
    table = golfsim.balance(TWINS | {"stock": 5}, target="85%", deals=2000).table
    assert [set(table[table[mark]]["stock"]) for mark in ("own", "chosen")] == [{5}, {28}]
    assert set(table["stock"]) == {5, 28, 29} and len(table) == 9
    assert len({stock for _, stock, count in played if count == 2000}) <= 4
    assert (
        list(golfsim.balance(TWINS | {"stock": 30}, stock="own", deals=9).table["stock"])
        == [30] * 3
    )


def test_the_stock_nearest_each_target_is_chosen_and_hopeless_levels_are_flagged(played):
    levels = [TWINS | {"name": name} for name in ("fair", "hard", "easy")]
    targets = {"fair": "31%", "hard": 0.99, "easy": 0}
    found = golfsim.balance(levels, stock="8-12", target=targets, deals=2000)
    chosen = found.nearest[found.nearest["player"] == found.aimed_at].set_index("level")
    rates = found.table.query("level == 'fair' and player == @found.aimed_at")["win_rate"]
    assert abs(chosen["win_rate"]["fair"] - 0.31) == (rates - 0.31).abs().min()
    assert list(chosen["flag"]) == ["", "too hard", "too easy"]
    assert max(map(len, str(found).splitlines())) <= 80
    assert "with no --stock" in " ".join(str(found).split()) and "decks" not in str(found)


@pytest.mark.parametrize(
    ("stock", "target", "flag"),
    [
        (20, "62%", ""),
        (20, "56%", ""),
        (32, "96.9%", ""),
        (20, "68%", "too hard"),
        (20, "52%", "too easy"),
        (0, "4%", "too hard"),
        (32, "99.5%", "too hard"),
    ],
)
def test_one_stock_is_near_a_target_by_the_same_rule_as_many(stock, target, flag, played):
    level, asked = TWINS | {"stock": stock}, {"target": target, "player": "person"}
    assert golfsim.balance(level, stock="own", deals=4000, **asked).nearest["flag"][0] == flag


def test_a_few_wins_give_no_stars_and_no_talk_of_luck(played):
    players = "person(skill=0.49)", "person"
    found = golfsim.balance(TWINS, stock=1, player=players, deals=100, points="1,1")
    (row,) = found.display().rows
    assert row["close wins"] == row["3 stars"] == "too few" != row["near misses"]
    assert found.nearest["flag"][0] == "too hard"


def test_a_folder_says_what_is_left_from_before_and_redraws_what_a_level_was(played, drawn):
    for own in (4, 5):
        golfsim.balance(TWINS | {"stock": own}, stock=9, deals=9, out="out")
    assert len(drawn) == 2
    with pytest.warns(golfsim.InputNotice, match="still has levels/mine.toml"):
        golfsim.balance(TWINS | {"name": "renamed"}, stock=9, deals=9, out="out")


def test_advice_can_be_followed(played):
    assert "decks = 2" in " ".join(str(golfsim.balance(TWINS, target="99%", deals=2000)).split())
    assert not any(golfsim.balance(TWINS | {"decks": 2}, target="99%", deals=2000).nearest["flag"])
    assert set(golfsim.balance(TWINS, stock="2,30", deals=500).nearest["flag"]) == {"off target"}


def test_skill_that_removes_many_losses_or_adds_many_wins_is_not_all_luck(played):
    players = "person(skill=0.4)", "person(skill=0.6)"  # Four points apart.
    for stock, is_luck in ((2, False), (16, True), (31, False)):
        found = golfsim.balance(TWINS, stock=stock, player=players, deals=500)
        assert ("all luck" in found.nearest["flag"][0]) == is_luck


@slow
def test_a_level_with_no_choices_is_all_luck():
    found = golfsim.balance({"columns": [6], "rules": "wrap"}, player="first,tallest", target=0.1)
    assert "all luck" in found.nearest["flag"][0]


def test_weights_keep_a_level_to_its_own_stock(played):
    with pytest.warns(golfsim.InputNotice, match="one size of stock"):
        assert list(golfsim.balance("tripeaks", player="expert", deals=9).table["stock"]) == [23]
    with pytest.raises(InputError, match="--stock own"):
        golfsim.balance("tripeaks", player="expert", stock="20-23")


@slow
def test_seeds_are_the_written_levels_deals_and_are_won_as_often_as_they_say(levels):
    (levels / "level-10.json").write_text(json.dumps(TWINS | {"stock": ["KD", "4"]}))
    golfsim.balance(levels, target="40%", deals=1000, seeds=12, seed=3, out="out")
    person, errors, chance = golfsim.load_player("person"), [], np.random.default_rng(1)
    for file in Path("out/levels").iterdir():
        game, seeds = golfsim.load_game(file), Path(f"out/seeds/{file.stem}.json").read_text()
        for seed in json.loads(seeds):
            deal = golfsim.deal(seed["deal"], game=file, seed=3)
            assert seed["slots"] == [str(card) for (card,) in deal.columns]
            assert [seed["foundation"], *seed["stock"]] == [
                *map(str, [deal.foundation, *deal.stock])
            ]
            assert golfsim.solve(deal).strokes == 0 and abs(seed["win_chance"] - 0.4) <= 0.05
            ranks = np.repeat(Deck(seed=3, game=game).block(seed["deal"], 1).ranks, 20_000, 0)
            block = Block.from_ranks(ranks, int(chance.integers(2**60)), game=game)
            plays = (person.recorded_moves(Variant(game=game), block) > DRAW).sum(axis=1)
            errors.append((plays == game.layout.cards).mean() - seed["win_chance"])
    assert len(errors) == 24 and abs(np.mean(errors)) < 0.004 and max(map(abs, errors)) < 0.025


def test_a_seeds_chance_is_measured_on_games_that_did_not_choose_it(played, monkeypatch):
    asked = []

    def wins(trials, variant, deals, tries):
        asked.append(tries)
        return dict.fromkeys(deals, len(tries) * (15 if len(tries) > 5000 else 16) // 32)

    monkeypatch.setattr(Trials, "_wins", wins)
    with pytest.warns(golfsim.InputNotice, match="too few seeds: of the 2 wanted, 1 in mine"):
        (seed,) = golfsim.balance(TWINS, stock=9, deals=9, seeds=2).seeds["mine"]  # All alike.
    tries = [each for span in asked[:4] for each in span]
    assert seed["win_chance"] == 15 / 32 and len(set(tries)) == len(tries) <= counting._GAMES_A_DEAL


def test_a_player_with_no_luck_has_no_seeds(played):
    with pytest.warns(golfsim.InputNotice, match="0% or 100%"):
        assert golfsim.balance(TWINS, player="tallest", deals=9, seeds=2).seeds == {"mine": []}


def test_csv_and_json_have_a_row_for_each_level_player_and_stock(cli, levels, played):
    rows = json.loads(
        cli("balance", levels, *SMALL, "--points", "1,1,0", "--format", "json").stdout
    )
    lines = list(
        csv.DictReader(cli("balance", levels, *SMALL, "--format", "csv").stdout.splitlines())
    )
    assert len(rows) == len(lines) == 2 * 3 * 3
    assert list(dict.fromkeys(row["level"] for row in rows)) == ["level-2", "level-10"]
    named = {"player", "stock", "deals", "win_rate", "close_wins", "near_misses", "rescued"}
    named |= {"mean_longest_streak", "own", "chosen", "mean_points", "two_stars", "three_stars"}
    assert named <= rows[0].keys()


def test_a_folder_resumes_and_plays_only_what_changed(cli, levels, played, drawn):
    cli("balance", levels, "--deals", 300, "--out", "out")
    assert {"balance.csv", "difficulty.png", "stocks.png"} < {x.name for x in Path("out").iterdir()}
    played.clear()
    before = files_in("out")
    golfsim.balance(levels, deals=300, out="out")
    assert not played and len(drawn) == 1 and files_in("out") == before
    (levels / "level-10.json").write_text(json.dumps(TWINS))
    (levels / "level-2.toml").write_text("peaks = 2\nheight = 4")
    resumed = golfsim.balance(levels, deals=300, out="out")
    assert {name for name, *_ in played} == {"level-2"} and len(drawn) == 2
    pd.testing.assert_frame_equal(resumed.table, golfsim.balance(levels, deals=300).table)


@pytest.mark.parametrize(
    "damage", [lambda text: text.replace('"wins": ', '"wins": 1'), lambda text: "[" * 100_000]
)
def test_damaged_counts_are_played_again(damage, played, drawn):
    asked = {"deals": 300, "stock": 9, "player": "person", "out": "out"}
    first = golfsim.balance(TWINS, **asked)
    (file,) = Path("out/counts").iterdir()
    file.write_text(damage(file.read_text()))
    with pytest.warns(golfsim.InputNotice, match="damaged"):
        pd.testing.assert_frame_equal(golfsim.balance(TWINS, **asked).table, first.table)


@slow
def test_a_released_folder_is_played_again_to_the_same_figures():
    shutil.copytree(RELEASED, "out")
    old = pd.read_csv("out/balance.csv")
    golfsim.balance(TWINS | {"name": "twins"}, stock="12-13", player="person", deals=300, out="out")
    pd.testing.assert_frame_equal(pd.read_csv("out/balance.csv")[old.columns], old)


READS_A_FILE = """
import functools, pathlib, golfsim

@functools.cache
def limit():
    return int(pathlib.Path("limit.txt").read_text())

@golfsim.planner
def bot(view):
    try:  # Keeps it in plain Python.
        plays = view.plays()
    except KeyError:
        plays = []
    if not plays or (view.cards_left <= limit() and view.can_draw()):
        return golfsim.DRAW
    return max(plays, key=view.height)
"""


@slow
def test_a_plug_in_that_reads_a_changed_file_is_played_again(drawn):
    wins = []
    for limit, out in ((0, "out"), (1, "out"), (1, None)):
        Path("limit.txt").write_text(str(limit))
        Path("bot.py").write_text(READS_A_FILE)
        found = golfsim.balance(TWINS, stock=20, player="bot.py:bot", deals=100, out=out)
        wins.append(found.table["wins"][0])
    assert wins[0] > wins[1] == wins[2]


def test_a_fast_plug_in_is_trusted_once_it_repeats_a_sample(played, drawn, monkeypatch):
    monkeypatch.setattr(type(golfsim.load_player("person")), "is_plugin", True)
    monkeypatch.setattr(counting, "games_to_replay", lambda *given: 200)
    asked = {"stock": 9, "player": "person", "deals": 500, "out": "out"}
    first = golfsim.balance(TWINS, **asked).table
    pd.testing.assert_frame_equal(golfsim.balance(TWINS, **asked).table, first)
    monkeypatch.setattr(counting, "_measured", lambda won: np.zeros((4, len(won)), int))
    assert golfsim.balance(TWINS, **asked).table["wins"][0] == 0 < first["wins"][0]
    assert [count for *_, count in played] == [200, 300, 200, 200, 300]


@pytest.mark.parametrize("theirs", ["report.html", "balance.csv", "seeds/level-2.json", None])
def test_no_file_of_the_designers_is_changed(theirs, levels, played, drawn):
    out = Path("out" if theirs else ".")  # Its `levels` would be their own folder.
    if theirs:
        (out / theirs).parent.mkdir(parents=True)
        (out / theirs).write_text("mine")
    before = files_in(".")
    with pytest.raises(InputError, match="files of yours"):
        golfsim.balance(levels, deals=9, seeds=1, out=out)
    assert files_in(".") == before and not played


def test_a_written_level_is_the_designers_once_it_is_edited_or_balanced(levels, played, drawn):
    before = files_in(levels)
    for target in ("30%", "60%"):
        golfsim.balance(levels, deals=100, target=target, out=levels)
    assert before.items() < files_in(levels).items()
    assert golfsim.load_game("levels/levels/level-2.toml").stock == 20
    with pytest.raises(InputError, match="files of yours"):
        golfsim.balance("levels/levels", deals=100, out=levels)
    Path("levels/levels/level-2.toml").write_text("# Tuned by hand")
    with pytest.raises(InputError, match=r"level-2\.toml"):
        golfsim.balance(levels, deals=100, out=levels)


def test_seeds_do_not_outlast_their_level(played, drawn, monkeypatch):
    monkeypatch.setattr(Trials, "seeds", lambda *given: [{"deal": 1}])
    golfsim.balance(TWINS, stock=9, deals=9, seeds=1, out="out")
    golfsim.balance(TWINS, stock=9, deals=9, out="out")
    assert json.loads(Path("out/seeds/mine.json").read_text()) == [{"deal": 1}]
    with pytest.warns(golfsim.InputNotice, match="Removed seeds/mine.json"):
        golfsim.balance(TWINS, stock=10, deals=9, out="out")
    assert not Path("out/seeds/mine.json").exists()


@pytest.mark.parametrize(
    "change",
    [{"target": 0.2}, {"draw": "stuck"}, {"player": "first"}, {"deck": "pysol"}, {"seed": 1}],
)
def test_seeds_do_not_outlast_what_they_were_chosen_for(change, played, drawn, monkeypatch):
    monkeypatch.setattr(Trials, "seeds", lambda *given: [{"deal": 1}])
    asked = {"stock": "own", "player": "tallest", "deals": 9, "out": "out"}
    golfsim.balance(TWINS, seeds=1, **asked)
    golfsim.balance(TWINS, **asked | {"deals": 20, "extra": 2})
    with pytest.warns(golfsim.InputNotice, match="Removed seeds/mine.json"):
        golfsim.balance(TWINS, **asked | change)
    assert not Path("out/seeds/mine.json").exists()


@pytest.mark.parametrize("own", ['Rules = "no-wrap"  # Ours', ""])
@pytest.mark.parametrize("rules", ["wrap", "strict"])
def test_a_written_level_has_the_end_rule_that_was_played(own, rules, played, drawn):
    Path("a.toml").write_text(f"peaks = 2\nheight = 4\n{own}")
    golfsim.balance(["a.toml", "tripeaks"], rules=rules, stock="own", deals=9, out="out")
    assert [golfsim.load_game(file).rules for file in Path("out/levels").iterdir()] == [rules] * 2
    assert own[-6:] in Path("out/levels/a.toml").read_text()


def test_a_fixed_card_that_a_shorter_stock_loses_is_named(played):
    level = TWINS | {"stock": ["KD", "4H", "??", "5S"]}
    with pytest.warns(golfsim.InputNotice, match="stock of 1, mine loses its fixed 4H and 5S"):
        golfsim.balance(level, stock=1, deals=9)


def test_a_hard_level_with_no_end_rule_is_told_of_wrap(played):
    plain = {"peaks": 2, "height": 4, "face_down": True}
    for level, is_told in ((plain, True), (plain | {"rules": "strict"}, False)):
        advice = golfsim.balance(level, target="99%", deals=2000).display().notes[0]
        assert "decks = 2" in advice and ('rules = "wrap"' in advice) == is_told


def test_odd_names_get_files_of_their_own_and_stay_text(played, drawn):
    names = ["../a", "__/A", "<script>$x</script>", "World 1: Gate"]
    golfsim.balance([TWINS | {"name": x} for x in names], stock=9, deals=9, points=(1, 1), out="o")
    assert {golfsim.load_game(file).name for file in Path("o/levels").iterdir()} == set(names)
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, values: tags.append((tag, dict(values)))
    parser.handle_data = texts.append
    parser.feed(Path("o/report.html").read_text("utf-8"))
    assert {*names, "near misses", "3 stars"} <= set(texts) and "script" not in dict(tags)
    assert [x["src"][:5] for _, x in tags if x.keys() & {"src", "href"}] == ["data:"]


@slow
def test_the_figures_mark_each_chosen_stock(played):
    found = golfsim.balance(
        [TWINS | {"name": x} for x in "ab"], target={"a": 30, "b": 60}, deals=99
    )
    assert {"10", "20"} <= {text.get_text() for text in found.plot().axes[1].texts}
    assert [20, 20] in [list(line.get_xdata()) for line in found.plot_stocks("b").axes[0].lines]


def test_one_bad_file_is_named_and_costs_no_other_level(cli, levels, played):
    (levels / "level-3.json").write_text('{"peaks": 2, "height": 4, "locks": [3]}')
    (levels / "loop.toml").symlink_to("loop.toml")
    result = cli("balance", levels, *SMALL, exit_code=2)
    assert all(words in result.stderr for words in ("level-3.json", "'locks'", "loop.toml"))
    assert "level-2" in result.stdout and "level-10" in result.stdout


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"stock": "24-8"}, "like 14, 8-24"),
        ({"target": "140%"}, "like 40%"),
        ({"player": "winnable"}, "plays no moves"),
        ({"target": {"other": 0.4}}, "targets have none"),
        ({"target": {"other": 0.4, "mime": 0.4}}, "nearest name is 'mime'"),
        ({"stock": 60}, "decks = 2"),
        ({"points": "100,200,1,000"}, "FIRST,STEP,STOCK"),
        ({"points": "100,1,000"}, "FIRST,STEP,STOCK"),
        ({"extra": "3-5"}, "one number"),
        ({"seeds": "1M"}, "limit"),
    ],
)
def test_bad_requests_say_how_to_mend_them(asked, words):
    with pytest.raises(InputError, match=words):
        golfsim.balance(TWINS, **asked)
