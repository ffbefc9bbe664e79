import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import golfsim
from golfsim.engines.viewing import view_of
from golfsim.game.deals.decks import Deck
from golfsim.game.definitions import load_game
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import STROKES, WIN
from golfsim.players.built_in.expert import expert
from golfsim.players.learned.network import shapes_of, shipped
from golfsim.studies.training import learner, self_play
from golfsim.studies.training.learner import orthogonalised
from golfsim.studies.training.train import Checkpoint, Checkpoints
from tests.players import slow_planners as slow
from tests.players.test_expert import TRIPEAKS, passes_bound

SMALL = {"game": "tripeaks", "budget": 2_560}


@pytest.mark.slow
def test_a_seed_gives_the_same_weights_on_any_workers_and_after_a_break(monkeypatch):
    whole = golfsim.train(**SMALL, workers=1)
    assert golfsim.train(**SMALL, seed=1).player.identity != whole.player.identity
    learn = learner.Learner.learn

    def interrupted(self, *arguments):
        learn(self, *arguments)
        if self.batches == 11:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(learner.Learner, "learn", interrupted)
        stopped = golfsim.train(**SMALL, workers=2, out="a")
    assert (stopped.finished, stopped.games) == (False, 1_280)
    assert golfsim.load_player("a/weights.json").identity == stopped.player.identity
    assert golfsim.train(**SMALL, workers=2, out="a").player.identity == whole.player.identity
    with pytest.raises(golfsim.InputError, match="a different seed"):
        golfsim.train(**SMALL, seed=5, out="a")
    Path("a/weights.training.npz").write_bytes(b"PK")
    with pytest.raises(golfsim.InputError, match="is damaged"):
        golfsim.train(**SMALL, out="a")


@pytest.mark.slow
def test_the_trained_player_is_the_one_reported_and_a_folder_keeps_it(cli, as_a_new_user):
    found = json.loads(
        cli("train", "--game", "tripeaks", "--budget", 500, "--format", "json").stdout
    )
    deals = ("--game", "tripeaks", "--deals", found["deals"])
    cli("run", "--player", found["player"], *deals, "--out", "kept")
    assert golfsim.load("kept").win_rate().value == found["win_rate"]
    player = golfsim.load_player(found["player"] + ":master(effort=1)")
    assert pickle.loads(pickle.dumps(player)).trained == player.trained
    Path(found["player"]).unlink()
    as_a_new_user()  # Weights are not code, so they need no trust.
    cli("run", "kept", "--deals", 2_000)
    assert found["name"] in cli("replay", "--run", "kept", "--deal", 3).stdout


@pytest.mark.slow
def test_it_learns_for_strokes():
    found = golfsim.train(objective="strokes", budget="30k", workers=1, out="a")
    assert found.rivals["tallest"][1].high < 0 and "averages" in found.display().title
    player = golfsim.load_player("a/weights.json")
    assert player.name == found.player.name and player.name.endswith("(objective=strokes)")
    games = golfsim.run(players=player, rules="strict", deals=found.deals).games()
    assert games["strokes"].mean() == pytest.approx(found.mean_strokes.value)
    with pytest.raises(golfsim.InputError, match="a different objective"):
        golfsim.train(budget="30k", out="a")


@pytest.mark.slow
def test_it_learns_a_layout_of_a_designers():
    game = {"peaks": 2, "height": 4, "face_down": True, "stock": 16, "rules": "wrap"}
    assert all(lead.low > 0 for _, lead in golfsim.train(game, budget="200k").rivals.values())


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"budget": "soon"}, "Or give a time"),
        ({"budget": "0s"}, "Or give a time"),
        ({"budget": "20m"}, "20min for the time, or 20M"),
        ({"budget": "1.5 m"}, "1.5min for the time, or 1.5M"),
        ({"budget": 10**12}, "The limit"),
        ({"game": "black-hole"}, "nothing to learn"),
        ({"out": "mine.json"}, "exists"),
    ],
)
def test_bad_requests_are_refused_before_training(asked, cause):
    Path("mine.json").write_text("mine")
    with pytest.raises(golfsim.InputError, match=cause):
        golfsim.train(**asked)
    assert Path("mine.json").read_text() == "mine"


@pytest.mark.slow
def test_orthogonalising_evens_out_the_singular_values():
    matrix = np.random.default_rng(0).normal(size=(200, 64)) * np.geomspace(1, 20, 64)
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    middle = left.T @ orthogonalised(matrix.astype(np.float32)) @ right.T
    assert np.allclose(middle, np.diag(middle.diagonal()), atol=1e-2)
    assert 0.6 < middle.diagonal().min() < middle.diagonal().max() < 1.3


def stops_made(position, variant, aim):
    """The positions of `expert`'s game at which a card is about to be seen, and its last."""
    stops = []
    for move in expert(objective=aim).moves(position, variant):
        seen, position = slow.with_backs(position), position.after(move, variant)
        stop = seen if move == DRAW else seen.after(move, variant)
        stops += [stop] if move == DRAW else []
        while move != DRAW and stop.waits:
            stops.append(stop)
            stop = stop.turned(position.columns[stop._waiting_place()][-1])
    return stops, position


def is_plain_game(position, key, variant, aim):
    """Whether self-play would neither experiment in it nor give it up."""
    stops = stops_made(position, variant, aim)[0]
    views = [view_of(each, variant, key) for each in (position, *stops)]
    lucks = [views[0]._replace(cards_left=left).random(0) for left in range(-23, 36)]
    return min(lucks) >= self_play.EXPLORE * 2**15 and views[0].random(1) < self_play.FINISH * 2**15


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variant", "aim"),
    [(Variant(), WIN), (Variant("wrap"), WIN), (TRIPEAKS, WIN), (Variant(), STROKES)],
    ids=str,
)
def test_the_gradient_is_that_of_the_td_errors(variant, aim, monkeypatch):
    deck, trained = Deck(seed=3, game=variant.game), shipped(variant, aim)
    plain = (
        n for n in range(1, 99) if is_plain_game(deck.position(n), deck.player_key(n), variant, aim)
    )
    number = next(plain)
    monkeypatch.setattr(learner, "SHARE", 1)
    pupil = learner.Learner(variant, 3, aim)
    gradient, lesson = pupil._share(trained.weights, number)[1], pupil.lesson
    gradient, weights = gradient._replace(hidden=gradient.hidden.T), slow.unpacked(trained.weights)

    visited, last = stops_made(deck.position(number), variant, aim)
    target, errors = np.array([last.cards_left == 0, last.cards_left], float), []
    for position in reversed(visited):
        logit, strokes = slow.outputs(position, variant, weights)
        can_win = passes_bound(position, variant)
        forecast = np.array([slow.logistic(logit) * can_win, strokes])
        errors.insert(0, (forecast - target) * [can_win, lesson.cost_weight / 4])
        target = (forecast + lesson.trace * (target - forecast)) * [can_win, 1]

    def weighted_outputs(field, change):
        moved = [*weights[:field], weights[field] + change, *weights[field + 1 :]]
        outputs = [slow.outputs(position, variant, moved, rounded=False) for position in visited]
        return np.sum(np.array(outputs) * errors)

    for field, slopes in enumerate(gradient):
        step = 1e-7 * slopes.reshape(shapes_of(variant)[field]).astype(float)
        rise = weighted_outputs(field, step) - weighted_outputs(field, -step)
        assert rise / 2e-7 == pytest.approx(np.sum((step / 1e-7) ** 2), rel=0.05)


@pytest.mark.slow
def test_too_short_a_training_says_so():
    title = golfsim.train("tripeaks", budget=128).display().title
    assert title.endswith("weaker than tallest and caddie: give it a larger --budget.")
    assert golfsim.train("tripeaks", budget=128, out="a").display().title.endswith("a new --out.")


@pytest.mark.slow
def test_a_short_training_hands_back_no_worse_a_player_than_it_began_with():
    found = golfsim.train(objective="strokes", budget="1k", out="a")
    start = expert.using(learner.Learner(Variant(), 0, STROKES).trained())
    began = golfsim.run(players=start, rules="strict", deals=found.deals).mean_score()
    assert found.history["mean_strokes"].iloc[-1] > began.high > found.mean_strokes.value
    assert "ended worse than it began" in " ".join(str(found).split())
    assert golfsim.load_player("a/weights.json").identity == found.player.identity


TINY = Variant(game=load_game({"columns": 1, "height": 1, "stock": 1}))


def opened(seed=1):
    return Checkpoints(Path("gate.json"), {"seed": seed}, learner.Learner(TINY, seed))


def finished():
    kept = opened()
    kept.add(Checkpoint(128, 1.0, 0.5, 0.5), learner.Learner(TINY, 2).trained(), is_last=True)
    return kept


@pytest.mark.parametrize(
    ("last", "best"), [((0.2, 9.0), 2), ((0.1, 9.0), 2), ((0.1, 9.5), 1), ((0.0, 5.0), 1)]
)
def test_the_last_weights_are_kept_unless_they_play_worse_than_the_first(last, best):
    kept, weights = opened(), [learner.Learner(TINY, seed).trained() for seed in range(3)]
    for number, figures in enumerate([(0.1, 9.0), (0.3, 8.0), last]):
        kept.add(Checkpoint(128 * number, 1.0, *figures), weights[number], is_last=number == 2)
        assert Path("gate.json").exists() == (number > 0)
    assert opened().best == weights[best]


def test_weights_that_were_put_there_since_are_left_alone():
    kept, path = finished(), Path("gate.json")
    own = path.read_text()
    path.write_text("mine")
    for again in (opened, lambda: kept.add(kept.history[0], kept.best, is_last=True)):
        with pytest.raises(golfsim.InputError, match="did not write it"):
            again()
    assert path.read_text() == "mine"
    path.unlink()
    assert opened().is_finished and path.read_text() == own


def test_the_learning_curve_replaces_only_its_own_picture():
    class Drawn:
        def save_plot(self, path):
            path.write_text("a curve")
            return path

    Path("gate.png").write_text("mine")
    assert finished().draw(Drawn()) == opened().draw(Drawn()) == Path("gate-2.png")
    Path("gate-2.png").write_text("touched up")
    assert opened().draw(Drawn()) == Path("gate-3.png")
    assert [Path(x).read_text() for x in ("gate.png", "gate-2.png")] == ["mine", "touched up"]


@pytest.mark.parametrize("step", [97, pytest.param(1, marks=pytest.mark.slow)])
def test_a_changed_byte_of_the_state_is_refused_or_harmless(step):
    best, state = finished().best, Path("gate.training.npz")
    whole, refused = state.read_bytes(), 0
    for at in [*range(0, 600, step), *range(len(whole) - 1500, len(whole), step)]:
        state.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            assert opened().best == best
        except golfsim.InputError as error:
            refused += "is damaged" in str(error)
    assert refused > 1000 // step


@pytest.mark.slow
def test_the_traditional_scoring_changes_the_report_and_not_the_weights():
    asked = {"rules": "wrap", "objective": "strokes", "budget": 256}
    plain, scored = golfsim.train(**asked), golfsim.train(**asked, scoring="traditional")
    assert plain.player.identity == scored.player.identity
    run = golfsim.run(players=scored.player, rules="wrap", deals=scored.deals)
    mean = run.mean_score(scoring="traditional").value
    assert scored.to_dict()["mean_traditional"] == pytest.approx(mean)
    assert "traditional strokes" in " ".join(str(scored).split())
    assert "traditional" not in str(plain) and "mean_traditional" not in plain.to_dict()
