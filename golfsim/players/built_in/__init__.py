"""The players that come with golfsim, written with the same decorators as a user's."""

_BASIC = (
    "random", "first", "tallest", "shortest", "longest-run", "follow-on", "clear-column",
    "king-ace", "depth", "careless", "count-cards", "kings-first", "layout-pairs", "save-partners",
    "turn-first", "casual", "person", "caddie",
)  # fmt: skip

# Each name's module is imported only when asked for.
BUILT_IN = {
    **dict.fromkeys(_BASIC, "basic"),
    **dict.fromkeys(("expert", "master"), "expert"),
    "fair-optimum": "fair_optimum",
    **dict.fromkeys(("perfect", "winnable"), "perfect"),
}
