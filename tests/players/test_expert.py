import json
import pickle
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

import golfsim
from golfsim.common.files import save
from golfsim.common.text import split_list
from golfsim.compiler.nibbles import total
from golfsim.engines.python_engine import NO_MOVE
from golfsim.engines.run_search import end_of, first_move
from golfsim.engines.viewing import view_of
from golfsim.game.deals.decks import Deck
from golfsim.game.definitions import load_game
from golfsim.game.games import FAMILY, GAMES, GOLF
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, VARIANTS, Variant
from golfsim.game.scoring import STROKES, WIN
from golfsim.players.built_in.expert import expert
from golfsim.players.learned import search
from golfsim.players.learned.network import can_be_matched, network_of, set_deal, shipped
from golfsim.players.learned.search import NO_STOP, valued_stops
from golfsim.players.odds.methods import sampled_deals
from golfsim.studies.training.learner import Learner
from tests.engines.odd_games import HIDDEN_COLUMNS
from tests.players import slow_planners as slow
from tests.players.odds.test_estimates import midway
from tests.strategies import (
    games,
    hidden_games,
    pair_games,
    pair_positions,
    played_into,
    positions,
    variants,
)

TRIPEAKS = Variant(game=GAMES["tripeaks"])


def weights_for(variant):
    return (shipped(variant) or Learner(variant, seed=1).trained()).weights


def network_for(view):
    variant = view.packed_tables.variant
    network = network_of(weights_for(variant), variant)
    set_deal(network, view)
    return network


def passes_bound(position, variant):
    network = network_of(weights_for(variant), variant)
    view = view_of(position, variant)
    return can_be_matched.py_func(network, view, view.packed_unseen)


def slow_value(position, variant):
    if not position.cards_left or not (position.stock or position.waits):
        return float(slow.final_value(position))
    logit, strokes = slow.outputs(position, variant, slow.unpacked(weights_for(variant)))
    return slow.logistic(logit) * passes_bound(position, variant) - max(strokes, 0) / 256


def found_stops(position, variant):
    """The kernel's stops, as (first move, end, value)."""
    view = view_of(position, variant)
    runs, values = valued_stops(network_for(view), view)
    rows = np.flatnonzero(values != NO_STOP)
    return [(first_move(runs, row), end_of(view, runs, row), values[row]) for row in rows]


def best_of(stops):
    return min(stops, key=lambda stop: (-stop[2], stop[1].packed_sizes[::-1]))


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_every_variant_of_golf_has_weights_of_its_own(variant):
    assert shipped(variant).variant == variant
    assert len({shipped(each).data for each in VARIANTS}) == len(VARIANTS)


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_every_end_rule_of_golf_has_weights_for_strokes(variant):
    trained = shipped(variant, STROKES)
    assert (trained.variant, trained.objective) == (Variant(variant.rules), STROKES)


@pytest.mark.parametrize("name", FAMILY)
def test_every_built_in_game_is_played_for_strokes(name):
    assert expert(objective="strokes").plays(Variant(game=GAMES[name]))


@pytest.mark.slow
def test_weights_for_another_objective_are_used_with_a_notice(caplog):
    expert(objective="strokes").engine(Variant())
    assert not caplog.text
    expert.using(shipped(Variant()))(objective="strokes").engine(Variant())
    assert "--objective strokes" in " ".join(caplog.text.split())


OTHER_SHAPES = st.sampled_from([GAMES["thieves"], GAMES["escalator"], HIDDEN_COLUMNS])


@pytest.mark.slow
@pytest.mark.parametrize(
    "cases",
    [
        st.tuples(positions(), variants),
        played_into(hidden_games()),
        played_into(OTHER_SHAPES),
    ],
    ids=["golf", "face-down", "others"],
)
@given(data=st.data())
def test_the_stops_and_their_values_equal_the_slow_twins(cases, data):
    position, variant = data.draw(cases)
    position = slow.with_backs(position)
    expected = {view_of(end, variant): end for _, end in slow.stops(position, variant)}
    stops = found_stops(position, variant)

    def layouts(ends):
        return {(end.packed_sizes, end.packed_waiting and end.foundation) for end in ends}

    assert layouts(end for _, end, _ in stops) == layouts(expected)
    assert len(stops) == len(layouts(expected))
    for move, end, value in (stops[0], stops[len(stops) // 2], stops[-1]):
        twins = [at for seen, at in expected.items() if layouts([seen]) == layouts([end])]
        assert value == pytest.approx(slow_value(twins[0], variant), abs=1e-4)
        assert move == DRAW or end.size(move) < len(position.columns[move])


@settings(max_examples=200)
@given(positions(), variants)
def test_the_bound_fails_only_if_the_cards_have_no_matching(position, variant):
    cards = slow.ranks(sum(position.columns, ()))
    assume(cards)
    bases = cards + slow.ranks(position.stock)
    graph = csr_array([[int(variant.fits(card, on=base)) for base in bases] for card in cards])
    matched = (maximum_bipartite_matching(graph, perm_type="column") >= 0).all()
    if matched or variant.rules != "wrap":
        assert passes_bound(position, variant) == matched


@pytest.mark.slow
@pytest.mark.parametrize("variant", [*VARIANTS, TRIPEAKS], ids=str)
def test_each_move_starts_the_best_run_whatever_was_played_before(variant):
    for number in range(1, 5):
        position = Deck(seed=3, game=variant.game).position(number)
        for move in expert.moves(position, variant):
            assert move == best_of(found_stops(position, variant))[0]
            position = position.after(move, variant)


@pytest.mark.slow
def test_it_holds_back_a_card_that_it_will_need():
    # The Five is playable, but it is the only card that the Four can go on.
    position = Position.from_ranks([[5], [4, 6, 7], [], [], [], [], []], 4, [8])
    assert expert.moves(position, Variant()) == [DRAW, 1, 1, 0, 1]
    assert expert.moves(position, Variant(draw="stuck"))[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "target"), [("strict", 0.065), ("wrap", 0.45)])
def test_it_meets_its_target_on_deals_that_it_never_trained_on(rules, target):
    strokes = expert.engine(Variant(rules)).play(Deck(seed=1).block(1, 10_000)).strokes
    assert (strokes == 0).mean() > target


@pytest.mark.slow
def test_for_strokes_it_goes_by_the_strokes_that_it_expects():
    position, variant = slow.with_backs(golfsim.deal(1)), Variant()
    weights, expected = slow.unpacked(shipped(variant, STROKES).weights), {}
    for move, stop in slow.stops(position, variant):
        expected[move] = min(slow.outputs(stop, variant, weights)[1], expected.get(move, 35))
    move, scores = expert(objective="strokes").weigh(position, variant)
    assert move == min(expected, key=expected.get) and len(expected) > 1
    assert [-scores[move], -scores[DRAW]] == pytest.approx([expected[move], expected[DRAW]], 1e-4)


@pytest.mark.slow
def test_for_strokes_it_meets_its_target_on_deals_that_it_never_trained_on():
    play = expert(objective="strokes").engine(Variant()).play
    assert play(Deck(seed=1).block(1, 40_000)).strokes.mean() < 5.8


@pytest.mark.slow
def test_it_plays_golf_as_the_stored_results_have_it():
    assert expert.engine(Variant("wrap")).play(Deck().block(1, 20_000)).strokes.sum() == 30_601


@pytest.mark.slow
@pytest.mark.parametrize("name", FAMILY)
def test_it_plays_every_built_in_game_and_beats_caddie_where_cards_are_hidden(name):
    variant = Variant(game=GAMES[name])
    deals = {"double-golf": 1000, "escalator": 40_000}.get(
        name, 8 if not variant.game.stock else 4000
    )
    block = Deck(seed=1, game=variant.game).block(1, deals)
    own, caddies = (
        golfsim.load_player(x).engine(variant).play(block) for x in ("expert", "caddie")
    )
    if variant.game.hides_nothing:
        assert np.array_equal(own, golfsim.load_player("perfect").engine(variant).play(block))
    else:
        assert (own.strokes == 0).mean() > 1.05 * (caddies.strokes == 0).mean()


def test_with_no_weights_the_error_gives_the_command(cli):
    said = cli("run", "--player", "master", "--game", "6x6", "--rules", "wrap", exit_code=2).stderr
    assert "golfsim train --game 6x6 --rules wrap" in said


@pytest.mark.slow
def test_a_plug_in_that_calls_its_value_plays_as_it_does():
    disciple = golfsim.evaluator(lambda view: golfsim.expert_value(view))
    block, variant = Deck().block(1, 40), Variant("wrap")
    assert np.array_equal(disciple.engine(variant).play(block), expert.engine(variant).play(block))


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: text.replace('"wrap"', '"strict"'),
        lambda text: text[:-200] + text[-200:].swapcase(),
        lambda text: json.dumps({"name": "a game"}),
        lambda text: "[]",
    ],
)
def test_a_damaged_file_of_weights_is_refused(damage):
    Path("w.json").write_text(damage(shipped(TRIPEAKS).text))
    with pytest.raises(golfsim.InputError, match=r"w\.json is not a whole weights file"):
        golfsim.load_player("w.json")


def test_weights_for_another_game_are_refused():
    Path("w.json").write_text(shipped(TRIPEAKS).text, newline="\r\n")
    player = golfsim.load_player("w.json:master(effort=1)")
    player.check(replace(TRIPEAKS, draw="stuck"))
    for other in (TRIPEAKS.in_game(GOLF), replace(TRIPEAKS, rules="strict")):
        with pytest.raises(golfsim.InputError, match="learned tripeaks under wrap rules, not"):
            player.check(other)


@pytest.mark.parametrize(
    ("text", "asked", "name", "aim"),
    [
        ("expert", "win", "expert", WIN),
        ("expert", "strokes", "expert(objective=strokes)", STROKES),
        ("expert(objective=win)", "strokes", "expert", WIN),
        (
            "master(objective=strokes,effort=1)",
            "win",
            "master(effort=1, objective=strokes)",
            STROKES,
        ),
        ("mine = master", "strokes", "mine", STROKES),
        ("win.json", "strokes", "expert-{}(objective=strokes)", STROKES),
        ("strokes.json:master", "win", "master-{}(objective=strokes)", STROKES),
        ("strokes.json:expert(objective=win)", "strokes", "expert-{}", WIN),
    ],
)
def test_a_player_keeps_its_objective_in_its_name_spec_and_pickle(text, asked, name, aim):
    for each in (WIN, STROKES):
        Path(f"{each}.json").write_text(replace(shipped(TRIPEAKS), objective=each).text)
    player = golfsim.load_player(text, objective=asked)
    assert player.name == name.format(player.trained and player.trained.sha256[:8])
    assert player.objective is aim and ("strokes" in player.identity) == (aim is STROKES)
    spec, files = player.spec()
    for file, contents in files.items():
        Path(file).write_text(contents)
    for again in (golfsim.load_player(spec), pickle.loads(pickle.dumps(player))):
        assert (again.name, again.identity) == (player.name, player.identity)


def test_players_for_wins_keep_their_released_identities():
    identities = [golfsim.load_player(name).identity for name in ("expert", "master")]
    assert identities == ["expert@1", "master@1(effort=2)"]


def test_weights_serve_one_size_of_stock():
    shorter = TRIPEAKS.in_game(TRIPEAKS.game.with_stock(8))
    for player in (expert, expert.using(shipped(TRIPEAKS))):
        with pytest.raises(golfsim.InputError, match=r"23, not 8, and weights serve one size"):
            player.check(shorter)


@pytest.mark.parametrize("file", ["gate.toml", "gate.json", "levels/gate.json"])
def test_the_command_to_train_names_no_file_that_is_missing(file):
    Path("levels").mkdir()
    is_toml = file.endswith("toml")
    Path(file).write_text("columns = 3\nheight = 3" if is_toml else '{"columns": 3, "height": 3}')
    with pytest.raises(golfsim.InputError, match=f"--game {'FILE' if '/' in file else file} "):
        expert.check(Variant(game=load_game(file)))


@pytest.mark.parametrize(
    "name", ["a,b (2)/w.json", "a+b.json", "lr=0.1.json", "smile :)/w.json", "[1.json", "W.JSON"]
)
def test_weights_can_be_named_whatever_their_path(name):
    if ":" in name and sys.platform == "win32":
        pytest.skip("Windows has no such names.")
    save(Path(name), shipped(TRIPEAKS).text.encode())
    typed = split_list(f"first,{name}, mine = {name}:master(effort=1),tallest")
    mark = shipped(TRIPEAKS).sha256[:8]
    names = [golfsim.load_player(each).name for each in typed]
    assert names == ["first", f"expert-{mark}", "mine", "tallest"]


@settings(max_examples=30)
@given(st.one_of(played_into(games()), pair_positions(pair_games(hidden=True))))
def test_nothing_is_guessed_in_a_whole_deal(case):
    position, variant = case
    view = view_of(position, variant)
    assert search.cards_in_play.py_func(view) == len(position.unseen)


@pytest.mark.parametrize("kept", [1, 3, 12])
def test_a_lap_of_guesses_takes_in_each_unseen_card_once(kept):
    unseen = sum(4 << 4 * rank for rank in range(1, 13))
    hands = [search.guessed_unseen.py_func(unseen, kept, guess) for guess in range(48 // kept)]
    assert sum(hands) == unseen and {total(hand) for hand in hands} == {kept}


@pytest.mark.slow
@pytest.mark.parametrize(("stock", "least"), [(3, 0.07), (12, 0.7)])
@pytest.mark.parametrize(("name", "count"), [("expert", 2000), ("master(effort=1)", 600)])
def test_it_plays_sensibly_when_the_discards_are_unknown(name, count, stock, least):
    view = view_of(midway(stock), Variant())
    record = np.full((count, GOLF.most_moves + 1), NO_MOVE, np.int8)
    play = golfsim.load_player(name).engine_from(view)
    assert (play(sampled_deals(view, count), record).strokes == 0).mean() > least
