import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from golfsim.cli.main import golfsim
from golfsim.compiler.jit import compile_notice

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
