import numpy as np
import pytest

from golfsim import DRAW, InputError, PlayerError, Variant, check_player, load_player
from golfsim.game.deals.block import Outcomes
from golfsim.game.rules import VARIANTS
from golfsim.players.built_in import BUILT_IN
from golfsim.players.player import Engine, Player

SLOW = ("master", "fair-optimum", "perfect", "winnable")


PAIR_TIPS = [name for name in BUILT_IN if "pairs" in getattr(load_player(name), "needs", ())]


@pytest.mark.slow
def test_the_tips_for_pairs_keep_the_contract():
    report = check_player("+".join(PAIR_TIPS), deals=2, game="relaxed-pyramid")
    assert sum("keeps the contract" in line for line in report) == 1  # Some need `draw any`.


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in BUILT_IN if name not in PAIR_TIPS])
def test_every_built_in_keeps_the_contract(name):
    report = check_player(name, deals=1 if name in SLOW else 5)
    skipped = len(VARIANTS) // 2 if name == "careless" else 0
    assert sum("keeps the contract" in line for line in report) == len(VARIANTS) - skipped


class Cheat(Player):
    name = identity = "cheat"
    speed = 1.0

    def __init__(self, fault):
        self.fault, self.games = fault, 0

    def moves(self, position, variant, key=0):
        self.games += 1
        if self.fault == "peeks":
            return load_player("perfect").moves(position, variant)
        player = "random" if self.fault == "forgets" else "first"
        moves = load_player(player).moves(position, variant, self.games)
        return {"illegal": [DRAW] * 17, "resigns": moves[:5]}.get(self.fault, moves)

    def engine(self, variant):
        return Engine(lambda block: Outcomes(*np.zeros((2, block.count), np.int8)), "scalar")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("peeks", "stock is reordered"),
        ("forgets", "two different games"),
        ("illegal", "illegal move"),
        ("resigns", "stops before"),
        ("miscounts", "differently in a run"),
    ],
)
def test_each_clause_can_fail(fault, message):
    with pytest.raises(PlayerError, match=message):
        check_player(Cheat(fault), variants=[Variant()])


def test_the_players_command_lists_describes_and_checks(cli):
    listing = cli("players").stdout
    assert all(f"\n{name}" in f"\n{listing}" for name in BUILT_IN)
    assert "perfect  [clairvoyant]" in listing
    assert max(map(len, listing.splitlines())) <= 80
    assert "overlooks each play" in " ".join(cli("players", "careless").stdout.split())
    assert "keeps the contract" in cli("players", "--check", "--deals", 1, "tallest").stdout


class Peeker(Player):
    """Lets one face-down card choose between two fair players."""

    name = identity = "peeker"
    speed, engine = 1.0, None

    def moves(self, position, variant, key=0):
        is_odd = position.face_down(0) and position.columns[0][0].rank % 2
        return load_player("first" if is_odd else "random").moves(position, variant, key)


def test_the_contract_reshuffles_face_down_cards(monkeypatch):
    monkeypatch.setattr("golfsim.players.contract._RESHUFFLES", 30)
    with pytest.raises(PlayerError, match="unseen cards are reordered"):
        check_player(Peeker(), variants=[Variant("wrap")], game="tripeaks")


def test_the_fair_optimum_stays_with_standard_golf():
    with pytest.raises(InputError, match=r"standard Golf.* not (for )?thieves"):
        check_player("fair-optimum", game="thieves")


@pytest.mark.slow
@pytest.mark.parametrize("game", ["tripeaks", "double-golf"])
def test_longest_run_keeps_the_contract_in_other_games(game, cli):
    said = cli("players", "--check", "longest-run", "--game", game, "--deals", 1).stdout
    assert said.count(f"keeps the contract on 1 deals under {game}, ") == len(VARIANTS)
