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
MANUAL = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
ORDER = re.findall(r"^\| `(\w+)/` \|", MANUAL.partition("| Beside it")[0], re.MULTILINE)
SOURCES = {
    ".".join(file.relative_to(PACKAGE).with_suffix("").parts): file.read_text(encoding="utf-8")
    for file in PACKAGE.glob("*/**/*.py")
}
# Any mention counts: an import, wherever it stands, or a module's name in a string.
MENTION = re.compile(rf"golfsim[./]({'|'.join(ORDER)})\b(?![(])[./]?(\w*)")
# What may import a module whose name is not written out, and which modules those are.
BY_NAME = {
    "cli.main": "the commands",
    "compiler.cache": "numba's",
    "compiler.dependencies": "a plug-in's",
    "players.loading": "the built-in players",
    "players.plugins.function": "the built-in players",
    "players.plugins.importing": "a plug-in",
    "players.plugins.standalone": "the public names, for a plug-in's pickle",
}


def wrong_ways(module, source):
    """The packages, or other studies, that a module mentions and must not."""
    package, inner = module.split(".")[:2]
    code = re.sub(r'""".*?"""', "", source, flags=re.DOTALL)
    return [
        f"{other}.{part}"
        for other, part in MENTION.findall(code)
        if ORDER.index(other) > ORDER.index(package)
        or (other == package == "studies" and part != inner)
    ]


def test_the_manual_lists_every_package_and_the_tests_mirror_them():
    def folders(root, pattern):
        return {file.parent.relative_to(root).as_posix() for file in root.rglob(pattern)}

    packages, tested = folders(PACKAGE, "__init__.py") - {"."}, folders(ROOT / "tests", "test_*.py")
    assert {each for each in packages if "/" not in each} == set(ORDER)
    assert {file.stem for file in PACKAGE.glob("[a-z]*.py")} == {"version"}
    assert set(ORDER) <= {each.partition("/")[0] for each in tested}
    assert tested - {"release"} <= packages


def test_every_file_that_the_manual_names_is_there():
    named = re.findall(r"`((?:\w+/)+\w+\.py)`", MANUAL)
    assert len(named) > 20
    assert [x for x in named if not (PACKAGE / x).exists() and not (ROOT / x).exists()] == []


def test_a_package_uses_only_those_before_it_and_no_study_another():
    assert {name: wrong for name in SOURCES if (wrong := wrong_ways(name, SOURCES[name]))} == {}


@pytest.mark.parametrize(
    "line",
    [
        "from golfsim.results.naming import Naming",
        "def late():\n    from golfsim.cli import main",
        "import golfsim.table.server",
        'resolve_name("golfsim.studies.claims.judging:claims")',
    ],
)
def test_that_check_sees_every_way_round_it(line):
    assert wrong_ways("game.rules", line)
    assert wrong_ways("studies.tuning.tune", "from golfsim.studies.training.train import train")


def test_no_module_is_imported_by_a_name_that_is_put_together():
    by_name = re.compile(
        r"import_module|resolve_name|[^\"'{ ] *__import__|^from golfsim import", re.M
    )
    code = {name: re.sub(r'""".*?"""', "", SOURCES[name], flags=re.DOTALL) for name in SOURCES}
    assert {name for name in code if by_name.search(code[name])} <= BY_NAME.keys()


def test_imports_are_in_the_form_that_the_kernel_cache_follows():
    for name, source in SOURCES.items():
        assert not re.search(r"^\s*(import golfsim|from \.)", source, re.MULTILINE), name


def test_numbas_internals_come_in_through_one_module():
    internal = re.compile(r"^\s*(from|import) numba\.(?!extending\b)", re.MULTILINE)
    assert [x for x in SOURCES if internal.search(SOURCES[x])] == ["compiler.numba_internals"]


def test_no_two_modules_import_each_other():
    """But a result may import its own words or plot, inside the method that shows it."""
    imports = {
        name: set(re.findall(r"^from golfsim\.([\w.]*) import", source, re.MULTILINE))
        | {
            node.module.removeprefix("golfsim.")
            for function in ast.walk(ast.parse(source))
            if isinstance(function, ast.FunctionDef)
            and not re.match(r"display|_draw|plot|save", function.name)
            for node in ast.walk(function)
            if isinstance(node, ast.ImportFrom)
        }
        for name, source in SOURCES.items()
    }
    assert len(list(TopologicalSorter(imports).static_order())) >= len(imports)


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


@pytest.mark.parametrize(
    ("modules", "slow_to_import"),
    [
        ("runner.api, players.odds.odds", "pandas matplotlib"),
        ("results.analysis.results, game.deals.decks", "pandas matplotlib numba"),
    ],
)
def test_the_commonest_work_waits_for_no_library_that_it_does_not_use(modules, slow_to_import):
    program = "import sys, golfsim." + modules.replace(" ", " golfsim.") + "; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {*slow_to_import.split()} & {*imported} == set()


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
