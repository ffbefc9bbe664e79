"""Time and peak memory of `golfsim compare`, against the same pairing done in pandas."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import GOLFSIM, is_quick, print_table, timed_process

from golfsim.common.text import count_text

# A careful pandas user's version: only the columns needed, and lined up without a join.
PANDAS = """
import sys, numpy, pandas
a, b = (
    pandas.read_parquet(
        sys.argv[1] + "/games", columns=["deal", "strokes"], filters=[("player", "==", player)]
    )
    for player in ("tallest", "first")
)
assert a["deal"].equals(b["deal"])
print(numpy.bincount(2 * (a["strokes"] == 0) + (b["strokes"] == 0)))
print((a["strokes"] - b["strokes"]).agg(["mean", "std"]))
"""


def main() -> None:
    large = 2 * 10**6 if is_quick(__doc__) else 10**8
    small = large // 10
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "run")
        run = (*GOLFSIM, "run", "--rules", "wrap", "--player", "first,tallest", "--out", folder)
        compare = (*GOLFSIM, "compare", folder)
        timed_process((*run, "--deals", small))
        pandas_seconds, pandas_peak = timed_process((sys.executable, "-c", PANDAS, folder))
        small_seconds, small_peak = timed_process(compare)
        run_seconds = timed_process((*run, "--deals", large))[0] * large / (large - small)
        seconds, peak = timed_process((*compare, "--save"))
        saved_seconds, saved_peak = timed_process(compare)

    few, many = f"{count_text(small)} deals", f"{count_text(large)} deals"
    against_pandas = f"{pandas_seconds / small_seconds:.1f}x the speed of pandas"
    rows = (
        (f"pandas, {few}", pandas_seconds, pandas_peak, ""),
        (f"compare, {few}", small_seconds, small_peak, against_pandas),
        (f"compare, {many}", seconds, peak, f"{run_seconds / seconds:.1f}x that of playing them"),
        (f"compare from saved pairs, {many}", saved_seconds, saved_peak, ""),
    )
    print_table(
        ("Two players, whole command", "Seconds", "Peak MB", "Ratio"),
        [(name, f"{time:.1f}", f"{size:.0f}", ratio) for name, time, size, ratio in rows],
    )


if __name__ == "__main__":
    main()
