"""A built wheel works in a clean environment, read-only, far from the checkout."""

import json
import os
import subprocess
import sys
import venv
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.helpers import ROOT


@pytest.mark.slow
def test_every_main_command_runs_from_an_installed_wheel(tmp_path):
    home, elsewhere = tmp_path / "my envé", tmp_path / "données here"
    elsewhere.mkdir()
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", tmp_path, ROOT], check=True)
    venv.create(home, with_pip=True)
    scripts = home / ("Scripts" if os.name == "nt" else "bin")
    wheel = next(tmp_path.glob("*.whl"))
    subprocess.run([scripts / "python", "-m", "pip", "install", "-q", wheel], check=True)
    package = next(home.rglob("site-packages/golfsim"))
    assert (package / "py.typed").exists()
    installed = {path: path.stat().st_mtime_ns for path in package.rglob("*")}
    for path in installed:
        path.chmod(path.stat().st_mode & 0o555)

    def golfsim(arguments):
        settings = {"NO_COLOR": "1", "COLUMNS": "80", "PYTHONIOENCODING": "cp1252"}
        command = [scripts / "golfsim", *arguments.split()]
        output = subprocess.check_output(command, cwd=elsewhere, env=os.environ | settings)
        assert b"\x1b" not in output
        return output.decode("cp1252")

    assert "expert" in golfsim("run --deals 2000 --rules wrap --player tallest,expert --out é")
    assert "expert" in golfsim("compare é --baseline tallest")
    assert json.loads(golfsim("solve --deck pysol --deal 10 --format json"))["strokes"] == 2
    odds = json.loads(golfsim("odds --deck pysol --deal 78 --format json"))
    assert odds["win_probability"] == pytest.approx(0.009536, abs=1e-5)
    assert "Holds for every player" in golfsim("claims --deals 1000 --only perfect-play")
    assert "expert" in golfsim("run --deals 50 --game tripeaks --player expert")
    playing = [scripts / "golfsim", "play", "--no-browser", "--out", "games"]
    with subprocess.Popen(playing, cwd=elsewhere, stdout=subprocess.PIPE, text=True) as server:
        try:
            page = HTTPConnection(urlsplit(server.stdout.readline()).netloc, timeout=60)
            page.request("GET", "/table.js")
            assert b"export function mount" in page.getresponse().read()
        finally:
            server.kill()
    golfsim("plot é")
    assert list((elsewhere / "é").glob("*.png"))
    assert {path: path.stat().st_mtime_ns for path in package.rglob("*")} == installed
    for path in installed:
        path.chmod(path.stat().st_mode | 0o200)
