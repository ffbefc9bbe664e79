"""Every command and example in the manual runs, and prints what the manual shows.

Where no output is shown, large counts are made small.
"""

import doctest
import importlib
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pytest

import golfsim
from experiments import doc_tables
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ golfsim (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr("golfsim.studies.claims.judging.QUICK_DEALS", 2000)
    plt.switch_backend("agg")
    yield
    plt.close("all")


def assert_shows(output, shown):
    """Three dots stand for any text, and more may follow."""
    parts = (r"\s+".join(map(re.escape, part.split())) for part in shown.split("..."))
    assert re.match(r"\s*" + ".*".join(parts), output, re.DOTALL), output


def shrunk(text):
    return re.sub(r"""(deals[ ="']+)(\d+)[MB]\b""", r"\1\2k", text)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name)
        for page in PAGES
        if re.search("```(console|python)", page.read_text(encoding="utf-8"))
    ],
)
def test_the_examples_of_a_page_run_and_print_what_it_shows(page, cli, tmp_path, capsys):
    for name in doc_tables.STUDY:
        skipped = shutil.ignore_patterns("games", "chunks.jsonl")
        shutil.copytree(ROOT / "results" / name, tmp_path / "results" / name, ignore=skipped)
    names, ran = {"__name__": "__main__"}, 0
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    for (language, file, body), (following, _, shown) in pairwise([*blocks, ("", "", "")]):
        named = re.match(r"# (\S+\.(py|toml))\n", body)
        if file or named:
            Path(file or named[1]).write_text(shrunk(body), encoding="utf-8")
        elif language == "python":
            script, ran = tmp_path / f"example_{ran}.py", ran + 1
            script.write_text(body if following == "output" else shrunk(body), encoding="utf-8")
            capsys.readouterr()
            exec(compile(script.read_text(encoding="utf-8"), script, "exec"), names)
            assert_shows(capsys.readouterr().out, shown if following == "output" else "")
        elif language == "console":
            for line, printed in COMMAND.findall(body.replace("\\\n", "")):
                command, _, target = (line if printed else shrunk(line)).partition(" > ")
                output = cli(*shlex.split(command, comments=True)).stdout
                assert_shows(output, printed)
                if target:
                    Path(target.strip()).write_text(output, encoding="utf-8")
                ran += 1
    assert ran


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, (file, anchor)


@pytest.mark.parametrize("page", doc_tables.PAGES)
def test_the_tables_of_a_page_are_those_of_the_published_results(page):
    results = golfsim.load(ROOT / "results" / name for name in doc_tables.STUDY)
    text = (ROOT / page).read_text(encoding="utf-8")
    assert "-->\n| " in text
    assert doc_tables.with_current_tables(text, results) == text


@pytest.mark.slow
def test_the_published_pairs_are_all_that_a_rebuild_asks_for():
    check = "import rebuild; rebuild.paired(rebuild.study())"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT / "experiments").returncode == 0


def test_the_answer_and_the_figures_in_the_prose_are_those_of_the_results():
    readme, findings = (
        " ".join((ROOT / x).read_text("utf-8").split()) for x in doc_tables.PAGES[:2]
    )
    answer = re.search(r"\*\*The claim holds.*?\*\*", readme)[0]
    study = golfsim.load(ROOT / "results" / name for name in doc_tables.STUDY)
    verdict = golfsim.claims(study, only="win-rates")["win-rates"].verdict
    assert verdict == (
        "Holds for tallest under no-wrap, and for no player tried under strict or dead-ends"
    )
    assert answer in findings and re.findall("`(.*?)`", answer) == [
        *("tallest", "no-wrap", "dead-ends", "strict")
    ]
    family = pd.read_csv(ROOT / "results/tables/family.csv").set_index(["game", "player"])
    assert f"wins {family['wins']['black-hole', 'winnable']:,}, exactly" in findings


@pytest.mark.slow
def test_the_examples_in_docstrings_run():
    found = pkgutil.walk_packages(golfsim.__path__, "golfsim.")
    names = ["golfsim", *(each.name for each in found if each.name != "golfsim.__main__")]
    modules = map(importlib.import_module, names)
    results = [doctest.testmod(module, optionflags=doctest.ELLIPSIS) for module in modules]
    assert sum(each.attempted for each in results) > 50
    assert sum(each.failed for each in results) == 0


def test_every_public_function_has_an_example():
    public = {name: getattr(golfsim, name) for name in golfsim.__all__}
    functions = {name: each for name, each in public.items() if callable(each) and name.islower()}
    assert [name for name, each in functions.items() if ">>>" not in (each.__doc__ or "")] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem
)
def test_a_notebook_runs_and_is_committed_with_its_output(path):
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(path, as_version=4)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
