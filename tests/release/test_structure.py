import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import golfsim
from golfsim.cli.main import COMMANDS
from tests.helpers import ROOT

PACKAGE = Path(golfsim.__file__).parent
LAYERS = re.findall(
    r"^\| `(\w+)(?:/|\.py)` \|",
    (ROOT / "docs/architecture.md").read_text().partition("| Beside it")[0],
    re.MULTILINE,
)
PLUMBING = ["version", "errors", "shown", "text", "notices", "files", "machine", "progress"]


def test_the_manual_lists_every_folder_and_the_tests_mirror_them():
    found = {path.stem for path in PACKAGE.glob("[a-z]*") if path.suffix in ("", ".py")}
    assert found == {*PLUMBING, *LAYERS}
    tested = {path.parent.name for path in Path(__file__).parents[1].glob("*/test_*.py")}
    assert tested - {"release"} == set(LAYERS) - {"api"}


def test_no_two_modules_import_each_other():
    imports = {
        ".".join(("golfsim", *file.relative_to(PACKAGE).with_suffix("").parts)): set(
            re.findall(r"^\s*from (golfsim[\w.]*) import", file.read_text("utf-8"), re.MULTILINE)
        )
        for file in PACKAGE.rglob("*.py")
    }
    assert len(list(TopologicalSorter(imports).static_order())) >= len(imports)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way_and_in_the_form_that_the_kernel_cache_follows(layer):
    allowed = {*PLUMBING, *LAYERS[: LAYERS.index(layer) + 1]}
    for file in [*(PACKAGE / layer).rglob("*.py"), *PACKAGE.glob(f"{layer}.py")]:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                assert not any(each.name.startswith("golfsim") for each in node.names), file
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, file
                package, _, rest = node.module.partition(".")
                assert package != "golfsim" or rest.partition(".")[0] in allowed, file


def test_help_imports_nothing_heavy():
    program = f"""
import sys
from golfsim.cli.main import golfsim
for command in [[], *([name] for name in {COMMANDS})]:
    golfsim([*command, "--help"], standalone_mode=False)
heavy = {{"numba", "numpy", "pandas", "matplotlib", "pyarrow"}}
sys.exit(" ".join(heavy & sys.modules.keys()) or 0)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("Usage:") == len(COMMANDS) + 1


@pytest.mark.slow
def test_a_second_run_with_built_in_players_compiles_nothing(tmp_path):
    program = """
from numba.core import event
with event.install_recorder("numba:compile") as compiled:
    import golfsim
    golfsim.run(deals=40, players=["tallest", "random", "longest-run", "expert", "perfect"])
print(len(compiled.buffer))
"""
    runs = [
        subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path) for _ in range(2)
    ]
    assert int(runs[1]) == 0


def test_the_citation_names_this_version():
    citation = (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    assert f"\nversion: {golfsim.__version__}\n" in citation
