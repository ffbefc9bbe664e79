"""The record, and its files. Releases wrote `tests/data/played-*`: never regenerate them."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

import golfsim
from golfsim import DRAW, Variant
from golfsim.common.statistics.intervals import Estimate
from golfsim.engines.python_engine import NO_MOVE
from golfsim.game.deals.decks import Deck
from golfsim.game.games import FAMILY, GAMES
from golfsim.game.position import line_of
from golfsim.game.scoring import STROKES, WIN
from golfsim.results import played
from golfsim.table import luck, standing
from golfsim.table.standing import keep_measures
from tests.helpers import DATA
from tests.table.pages import Page

FIRST = json.loads((DATA / "played-1/game-000001.json").read_text())


@pytest.fixture
def frozen():
    return shutil.copytree(DATA / "played-1", Path("games"))


def test_a_history_of_format_1_opens_whole(frozen, no_coach):
    games = golfsim.history(frozen, notify=print)
    assert games[["game", "group", "finished", "strokes"]].values.tolist() == [
        ["golf", "on your own", True, 13],
        ["tripeaks", "on your own", True, 3],
        ["relaxed-pyramid", "with help", True, 4],
        ["golf", "on your own", False, 35],
        ["golf", "on your own", False, 35],
        ["tripeaks", "beside a table", False, 27],
    ]
    assert golfsim.standing(frozen).table.query("player == 'you'")["games"].sum() == 5
    measured = json.loads((frozen / "game-000001.json").read_text())["measured"]
    assert measured == FIRST["measured"] | {"strokes_luck": 0}
    page = Page()
    assert page.waiting() == [6, 5, 2] and page.faces[28, 0] == "8"
    page.do("take up", number=2)
    assert "hole 2 of 9" in page.do("next")["title"]


def test_a_history_of_format_2_opens_whole(no_coach):
    folder = shutil.copytree(DATA / "played-2", Path("games"))
    assert golfsim.history(folder)[["group", "abandoned", "strokes"]].values.tolist() == [
        ["with help", False, 10],
        ["on your own", True, 35],
        ["beside a table", False, 25],
        ["practice", False, 50],
    ]
    first = golfsim.standing(folder).table.iloc[0]
    assert first[["games", "helped", "mean_strokes"]].tolist() == [2, 1, 35]  # Help came, but when?


def test_a_game_of_format_2_keeps_when_its_help_came(no_coach):
    folder = shutil.copytree(DATA / "played-2-helped", Path("games"))
    [game] = played.History(folder).games()
    assert (game.moves_at_help, len(game.line.moves), len(game.before_undo)) == (5, 6, 7)
    row = golfsim.history(folder).iloc[0]
    assert row[["strokes", "own_strokes", "luck"]].tolist() == pytest.approx([30, 31, 0.1264373])


def test_the_list_and_the_record_say_how_a_helped_game_counts(frozen, no_coach, cli):
    listed, record = (cli("history", "--out", frozen, *x).stdout for x in (["--list"], []))
    assert "relaxed-pyramid  lost by 4   helped: counts as 28" in listed
    assert "In relaxed-pyramid, you had help in 1 game, and went on to win 0." in record
    assert "pairs" not in listed + record


def test_half_a_pair_in_format_1_is_put_down(frozen, no_coach):
    keys = json.loads((frozen / "game-000003.json").read_text())
    keys |= {"events": keys["events"][:3], "measured": None}
    (frozen / "game-000007.json").write_text(json.dumps(keys))
    page = Page()
    assert page.state["scene"]["cardsLeft"] == 26
    page.move()
    assert len(page.table._session.played.events) in (3, 4)


DAMAGE = [
    {"measured": {"luck": 0.1}},
    {"measured": {"luck": "x", "rivals": {}}},
    {"measured": {"luck": float("nan"), "rivals": {}}},
    {"measured": {"luck": 0, "rivals": None}},
    {"measured": {"luck": 0, "rivals": {"expert": "7"}}},
    {"measured": {"luck": 0, "rivals": {}, "strokes_luck": None}},
    {"measured": {"luck": 0, "rivals": {}, "strokes_luck": 0, "par": float("inf")}},
    {"left_at_help": -1},
    {"left_at_help": 36},
    {"left_at_help": "3"},
    {"moves_at_help": -1},
    {"measured": True},
    {"measured": {}},
    {"started": 2027},
    {"started": None},
    {"started": "Tuesday"},
    {"round": {"hole": 1}},
    {"round": {"first": 1, "hole": 12, "holes": 9, "opponent": "tallest"}},
    {"round": {"first": 1, "hole": 1, "holes": 9, "opponent": []}},
    {"round": []},
    {"events": [0] * 35},
    {"events": ["stock 0"]},
    {"events": {}},
    {"deal": None},
    {"deal": 18.0},
    {"hints": -1},
    {"undos": 0.5},
    {"is_abandoned": "no"},
    {"rules": None},
    {"game": "golf"},
    {"before_undo": [6, 6, 6]},
    {"unchecked": [99]},
    {"format": "golfsim played 99"},
]


def test_each_damaged_or_stray_file_is_named_and_the_rest_count(frozen, no_coach, cli):
    files = {f"game-{100 + at:06}.json": json.dumps(FIRST | x) for at, x in enumerate(DAMAGE)}
    files |= dict.fromkeys(["game-0000001.json", "game-000001 (1).json"], json.dumps(FIRST))
    files |= {"game-000200.json": "", "game-000201.json": "[" * 100_000}
    for name, text in files.items():
        (frozen / name).write_text(text)
    for flags in ([], ["--list"]):
        notes = cli("history", "--out", frozen, *flags).stderr
        assert [name for name in files if name not in " ".join(notes.split())] == []
    assert len(golfsim.history(frozen, notify=len)) == 6
    assert len(Page().state["messages"]) == len(files)
    assert all((frozen / name).read_text() == text for name, text in files.items())


def test_a_mistyped_folder_is_told(cli):
    assert "no folder" in cli("history", "--out", "gmaes", exit_code=2).stderr


def test_games_are_replayed_once_and_again_only_if_their_files_change(frozen, monkeypatch):
    monkeypatch.setattr(played, "_WORTH_KEEPING", 1)
    games = golfsim.history(frozen)
    for name in ("game-000005.json", "game-000006.json"):  # They are open.
        (frozen / name).unlink()
    with monkeypatch.context() as patch:
        patch.setattr(played, "_start", None)
        assert golfsim.history(frozen)["moves"].equals(games["moves"][:4])
    (frozen / ".summaries").write_bytes((frozen / ".summaries").read_bytes()[:-9])
    assert len(golfsim.history(frozen)) == 4
    (frozen / "game-000001.json").write_text(json.dumps(FIRST | {"events": [0] * 35}))
    with pytest.warns(golfsim.InputNotice, match="000001.json is damaged"):
        assert len(golfsim.history(frozen)) == 3


@pytest.mark.parametrize("game", FAMILY)
def test_skimming_a_game_agrees_with_replaying_it_at_every_legal_and_illegal_move(game):
    chance, variant = random.Random(game), Variant(game=GAMES[game])
    start = now = golfsim.deal(chance.randint(1, 999), game=game)
    moves = []
    while True:
        legal = now.legal_moves(variant)
        tried = range(-2, len(now.columns) + 1)
        assert {x for x in tried if played.skim(start, [*moves, x], variant)} == set(legal)
        assert played.skim(start, moves, variant).now == now
        if not legal:
            break
        moves.append(chance.choice(legal[:2]))
        now = now.after(moves[-1], variant)


def test_an_open_game_is_not_replayed(frozen, no_coach, cli):
    Page(rules="wrap").move()
    assert "game-000004.json" in cli("history", "--out", frozen, "--list").stdout
    with pytest.raises(golfsim.InputError, match="would show its hidden cards"):
        golfsim.replay(frozen / "game-000005.json")


@pytest.mark.slow
def test_a_saved_game_opens_in_replay_under_any_name(frozen, cli):
    Path("my-win.json").write_text(json.dumps(FIRST, indent=2, sort_keys=True), "utf-16")
    expected = golfsim.replay(18, deck="pysol", player="first").moves
    for name in (frozen / "game-000001.json", "my-win.json"):
        assert golfsim.replay(name).moves == expected
    cli("replay", "my-win.json")


def test_the_same_cards_are_the_same_deal(frozen, no_coach):
    page = Page("#5", deck="pysol")
    page.move()
    assert Page("ms5", deck="pysol").state["version"] == page.state["version"]
    for number, deck in [(8, "pysol"), (9, "pysol-ms")]:
        keys = FIRST | {"deal": 6, "deck": deck, "events": [], "is_abandoned": True}
        (frozen / f"game-{number:06}.json").write_text(json.dumps(keys))
    assert golfsim.history(frozen)["group"].tolist()[-2:] == ["on your own", "picked deals"]


def test_a_game_that_counts_cannot_be_rehearsed(no_coach):
    page = Page()
    number = str(golfsim.history("games")["deal"][0])
    for game, rules in [("golf", "wrap"), ("tripeaks", None)]:
        assert "counts for" in page.ask("new", game=game, rules=rules, deal=number)["refusal"]


def under_the_tutor(page):
    page.do("tutor", limit=5)
    page.finish()
    page.do("tutor", limit=0)


def undoing_the_end(page):
    page.finish()
    page.do("undo")
    page.finish()


CHEATS = {
    "honest": lambda page: None,
    "hint": lambda page: (page.do("hint"), page.finish()),
    "hint and leave": lambda page: page.do("hint"),
    "undo": lambda page: (page.move(), page.do("undo"), page.finish()),
    "tutor": under_the_tutor,
    "leave": lambda page: page.move(),
    "other rules": lambda page: page.do("new", game="tiny", rules="strict", want="practice"),
    "another table": lambda page: Page(18),
    "give up": lambda page: page.do("give up"),
    "undo the end": undoing_the_end,
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_seat_that_cheats_in_every_game_that_it_would_lose_gains_nothing(
    cheat, no_coach, monkeypatch, cli
):
    numbers = iter(random.Random(1).sample(range(1, 10**9), 99))
    monkeypatch.setattr("golfsim.table.session.random_deal", lambda: next(numbers))
    Path("tiny.json").write_text('{"name": "tiny", "columns": 2, "height": 1, "stock": 5}')
    monkeypatch.setattr(standing, "best_mean", lambda variant: Estimate(0.25, 0.25, 0.25))
    page, wins, strokes = Page(game="tiny.json", rules="wrap"), 0, 0
    for _ in range(6):
        game = page.table._session.played
        now = game.start
        while moves := now.legal_moves(game.variant):
            now = now.after(moves[0], game.variant)
        wins, strokes = wins + (not now.cards_left), strokes + now.cards_left
        page.finish() if not now.cards_left or cheat == "honest" else CHEATS[cheat](page)
        page.do("new", game="tiny", rules="wrap")
    first = json.loads(cli("history", "--out", "games", "--format", "json").stdout)[0]
    assert 0 < wins < 6 and (first["player"], first["wins"], first["games"]) == ("you", wins, 6)
    assert first["mean_strokes"] >= strokes / 6 - 1e-9
    assert first["handicap"] == pytest.approx(9 * (first["mean_strokes"] - 0.25))
    assert f"You won {wins} of 6 games" in page.do("look", panel="record")["record"]["title"]


@pytest.mark.parametrize("way", ["hint", "undo", "tutor", "give up", "new"])
def test_strokes_count_only_as_far_as_a_game_went_unaided(way, no_coach, monkeypatch):
    monkeypatch.setattr("golfsim.table.session.random_deal", iter(range(18, 99)).__next__)
    page = Page(deck="pysol")
    for _ in range(8):
        left = page.move()["scene"]["cardsLeft"]
    page.do(way, limit=5, game="golf")
    if way != "new":
        page.finish()
    if way in ("hint", "undo", "tutor"):
        assert page.state["scene"]["cardsLeft"] < left < 35
        assert page.state["stakes"] == f"Helped: counts as lost by {left}"
    assert golfsim.standing("games").table["mean_strokes"][0] == left


def test_a_handicap_is_above_the_best_play_or_else_above_expert(no_coach):
    for number, draw in enumerate(["any", "stuck"], start=1):
        measured = {"luck": 0, "rivals": {}, "strokes_luck": -2.5, "par": 7}
        keys = FIRST | {"deal": number, "draw": draw, "events": [], "measured": measured}
        keys |= {"is_abandoned": True}
        Path(f"game-{number:06}.json").write_text(json.dumps(keys))
    table, best = golfsim.standing(".").table, standing.best_mean(Variant("strict"))
    assert table["handicap_above"].tolist() == ["the best fair play", standing.SCORER]
    score = 35 - 2.5 * luck._STROKES_WEIGHT
    assert table["handicap"].tolist() == pytest.approx([9 * (score - best.value), 9 * (score - 7)])
    assert all(table.eval("handicap_low < handicap < handicap_high"))


def test_a_win_with_help_is_no_win_and_practice_counts_apart(no_coach, monkeypatch):
    monkeypatch.setattr("golfsim.table.session.random_deal", iter(range(1, 99)).__next__)
    page = Page(game="1x1", rules="wrap")
    page.do("hint")
    page.finish()
    page.do("tutor", limit=5)
    assert page.do("next")["stakes"] == "Practice"
    page.do("give up")
    page.do("tutor", limit=0)
    assert page.do("next")["stakes"] == "Counts for your record"
    page.do("new", game="1x1", rules="wrap", want="practice")
    page.do("give up")
    assert page.do("next")["stakes"] == "Practice"
    table = golfsim.standing("games").table
    assert table[["group", "games", "wins", "helped_wins", "unfinished"]].values.tolist() == [
        ["on your own", 2, 0, 1, 1],
        ["practice", 2, 0, 0, 0],
    ]


@pytest.mark.parametrize(
    ("actions", "own"),
    [
        ("move move move", 3),
        ("move move undo move move undo move", 2),
        ("move move hint move move", 2),
        ("hint move move", 0),
        ("move hint move move undo move", 1),
        ("move move undo undo hint move", 2),
        ("move tutor move move", 1),
    ],
)
def test_no_card_after_help_is_luck(actions, own, no_coach, monkeypatch):
    monkeypatch.setattr("golfsim.table.standing.luck_of", lambda *asked: [asked[2].size - 1])
    page = Page()
    for action in (*actions.split(), "give up"):
        page.do(action, moves=[DRAW], limit=5, anyway=True)
    golfsim.standing("games")
    assert golfsim.history("games")["luck"].tolist() == [own]


def test_a_handicap_is_no_more_than_that_of_leaving_every_card():
    lucky = luck.handicap([35, 38], 5, 35)
    assert lucky.low < lucky.value == lucky.high == 9 * (35 - 5)
    assert luck.handicap([35, 34], 5, 35, doubt=0.5).high == 274.5
    assert luck.handicap([35, 34], [1, 2], 35)[::2] == (297, 315)


def test_measuring_a_game_never_undoes_a_move_made_meanwhile(no_coach):
    page = Page()
    stale = page.table._session.played
    scene = page.move()["scene"]
    keep_measures(played.History("games"), stale)
    assert page.do("look")["scene"] == scene


def test_a_record_says_what_it_has_yet_to_measure(no_coach, monkeypatch):
    monkeypatch.setattr("golfsim.table.standing.rivals_in", lambda variant: ["expert"])
    page = Page()
    record = page.do("give up", panel="record")["record"]
    assert record["rows"][1]["won"] == "measuring…" and "Not final" in record["notes"][0]


def test_the_rate_without_luck_lies_in_its_interval():
    for won, lucks in [([0] * 5, [0.4] * 5), ([1] * 5, [-0.6] * 5)]:
        found = luck.without_luck(won, lucks)
        assert 0 <= found.low <= found.value <= found.high <= 1


@pytest.mark.slow
def test_the_rivals_play_the_same_deals_and_a_round_is_scored():
    page = Page(game="tripeaks")
    page.do("new", game="tripeaks", mode="round", holes=9, opponent="tallest")
    for hole in range(9):
        page.finish()
        page.do("next" if hole < 8 else "look")
    found, games = golfsim.standing("games"), golfsim.history("games")
    table = found.table.set_index("player")
    theirs = golfsim.run(game="tripeaks", deals=games["deal"].tolist(), players="tallest").games()
    assert table["wins"]["tallest"] == (theirs["strokes"] == 0).sum()
    assert (table["games"] == 10).all() and table["wins"]["you"] == games["won"].sum()
    assert table["without_luck_low"]["you"] < table["without_luck_high"]["you"]
    assert table["mean_strokes"]["tallest"] == pytest.approx(theirs["strokes"].mean())
    assert table["handicap_low"]["you"] < table["handicap"]["you"] < table["handicap_high"]["you"]
    totals = [
        games["strokes"][1:].sum(),
        theirs[theirs["deal"] != games["deal"][0]]["strokes"].sum(),
    ]
    assert found.rounds[["strokes", "opponent_strokes"]].values.tolist() == [totals]
    assert list(page.do("look")["round"]["rows"][-1].values()) == ["total", *map(str, totals)]
    page.table.close()


@pytest.mark.slow
def test_luck_averages_nothing_and_takes_most_of_the_spread_with_it():
    variant = Variant(game=GAMES["tripeaks"])
    block, player = Deck(game=variant.game).block(1, 600), golfsim.load_player("casual")
    won = player.engine(variant).play(block).strokes == 0
    found = luck.luck_of(variant, block.ranks, player.recorded_moves(variant, block))
    assert abs(found.mean()) < 3 * found.std() / 600**0.5
    sharper = luck.without_luck(won, found)
    plain = golfsim.run(game="tripeaks", players=player, deals="200k").win_rate()
    assert sharper.covers(plain.value) and sharper.half_width < 0.025  # A plain one has 0.04.


@pytest.mark.slow
def test_luck_in_strokes_averages_nothing_even_for_one_who_quits_after_bad_cards():
    variant = Variant(game=GAMES["tripeaks"])
    block, player = Deck(game=variant.game).block(1, 600), golfsim.load_player("casual")
    strokes, moves = (
        player.engine(variant).play(block).strokes,
        player.recorded_moves(variant, block),
    )
    whole = luck.luck_of(variant, block.ranks, moves, STROKES)
    assert np.var(strokes + whole) < np.var(strokes) / 2
    moves[luck.luck_of(variant, block.ranks, moves[:, :12].copy(), STROKES) < 0, 12:] = NO_MOVE
    for found in (whole, luck.luck_of(variant, block.ranks, moves, STROKES)):
        assert abs(found.mean()) < 3 * found.std() / 600**0.5


@pytest.mark.slow
@pytest.mark.parametrize("aim", [WIN, STROKES], ids=str)
def test_the_luck_of_a_game_is_that_of_a_sum_over_positions(aim):
    variant, deck = Variant(game=GAMES["tripeaks"]), Deck(game=GAMES["tripeaks"])
    judge, start = luck._judge(variant, aim), deck.position(4)
    moves = golfsim.load_player("tallest").moves(start, variant)

    def value(position):
        return luck._value(*judge, golfsim.view_of(position, variant), 0, position is not start)

    expected, seen = value(start) - luck._usual_opening(variant, aim), start.as_seen()
    for move, after in zip(moves, line_of(start, moves, variant)[1:], strict=True):
        seen = seen.after(move, variant)
        while seen.waits:
            expected -= sum(float(share) * value(then) for share, then in seen.turns())
            place = seen._waiting_place()
            seen = seen.turned(after.foundation if move == DRAW else after.columns[place][0])
            expected += value(seen)
    found = luck.luck_of(variant, deck.block(4, 1).ranks, np.array([moves], np.int8), aim)
    assert found[0] == pytest.approx(expected, abs=1e-4)
