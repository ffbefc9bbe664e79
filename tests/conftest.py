import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from golfsim.cli.main import golfsim

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Call the golfsim command in this process, from an empty folder, and check its exit code."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, exit_code=0, input=None):
        result = CliRunner().invoke(
            golfsim, [str(each) for each in arguments], input=input, catch_exceptions=False
        )
        assert result.exit_code == exit_code, result.output
        return result

    return call
