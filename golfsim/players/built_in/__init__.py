"""The players that come with golfsim, written with the same decorators as a user's."""

# Each name's module is imported only when asked for.
BUILT_IN = {
    **dict.fromkeys(("random", "first", "tallest", "shortest"), "basic"),
    **dict.fromkeys(("longest-run", "follow-on", "clear-column", "king-ace"), "tips"),
    **dict.fromkeys(("depth", "careless", "count-cards"), "tips"),
    **dict.fromkeys(("kings-first", "layout-pairs", "save-partners", "turn-first"), "tips"),
    **dict.fromkeys(("casual", "person"), "basic"),
    "caddie": "caddie",
    "expert": "expert",
    "master": "master",
    "fair-optimum": "fair_optimum",
    **dict.fromkeys(("perfect", "winnable"), "perfect"),
}
