"""How hard each deal is."""
