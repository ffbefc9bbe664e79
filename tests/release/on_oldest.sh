#!/usr/bin/env bash
# The main job, on the lowest versions that pyproject.toml allows. Give a folder with python and uv.
set -euo pipefail
tools=$(cd "$1" && pwd)
project=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$tools/uv" venv --quiet --python "$tools/python" oldest
"$tools/uv" pip install --quiet --python oldest --resolution lowest-direct "$project"
unset PYTHONPATH
oldest/bin/python -c "import numba, numpy; print('numba', numba.__version__, 'numpy', numpy.__version__)"

oldest/bin/golfsim run --deals 1M --rules wrap --player tallest --out run | grep "wins 18.0%"
oldest/bin/golfsim solve 10 --deck pysol | grep "loses with 2 strokes"
oldest/bin/golfsim plot run --out scores.png
test -s scores.png
