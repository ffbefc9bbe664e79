"""Questions that both play and analyse."""
