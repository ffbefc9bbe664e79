import pytest

from golfsim.table import standing
from golfsim.table.coach import Worker


@pytest.fixture
def no_coach(monkeypatch):
    """Nothing is thought or measured in the background, and a game has no luck and no rivals."""
    monkeypatch.setattr(Worker, "want", lambda self, jobs: None)
    monkeypatch.setattr(standing, "rivals_in", lambda variant: [])
    monkeypatch.setattr(standing, "luck_of", lambda variant, deals, moves, aim: [0.0])
    monkeypatch.setattr("golfsim.game.deals.decks.Deck.player_key", lambda self, number: 0)
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
