import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from golfsim.cli.main import golfsim
from golfsim.compiler.jit import compile_notice
from golfsim.players.evaluator import Evaluator
from golfsim.players.heuristic import Heuristic
from golfsim.players.planner import Planner

compile_notice.patience = None  # Or it would land in whichever test happens to compile.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def as_a_new_user(tmp_path_factory, monkeypatch):
    """One who trusts no stored code yet. Call it to become another."""

    def become():
        folder = tmp_path_factory.mktemp("user")
        monkeypatch.setenv("XDG_DATA_HOME", str(folder))
        monkeypatch.setattr(
            "golfsim.results.store.reloading.user_data_path", lambda name: folder / name
        )

    become()
    return become


@pytest.fixture(params=["uncompiled", pytest.param("compiled", marks=pytest.mark.slow)])
def either_way(request, monkeypatch):
    """For tests of commands and storage: quickly with plug-ins in plain Python, and slowly too."""
    if request.param == "uncompiled":
        request.getfixturevalue("uncompiled")
        monkeypatch.setattr("golfsim.players.back_ends._SAMPLE_GAMES", 4)  # Of Python by Python.


@pytest.fixture
def uncompiled(monkeypatch):
    """Leave users' players to plain Python. Built-in heuristics share a few kernels anyway."""

    def for_built_ins(back_end):
        def prepare(player, variant):
            return back_end.prepare(player, variant) if player.built_in else "this is a test"

        return back_end._replace(prepare=prepare)

    for kind in (Heuristic, Evaluator, Planner):
        monkeypatch.setattr(kind, "back_ends", tuple(map(for_built_ins, kind.back_ends)))
    # A probe goes on until its time is up.
    monkeypatch.setattr("golfsim.results.store.reloading._PROBE", (2, 1))


@pytest.fixture
def cli():
    """Call the golfsim command in this process, and check its exit code."""

    def call(*arguments, exit_code=0, input=None):
        result = CliRunner().invoke(
            golfsim, [str(each) for each in arguments], input=input, catch_exceptions=False
        )
        assert result.exit_code == exit_code, result.output
        return result

    return call
