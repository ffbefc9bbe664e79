"""Rebuild all that is published: the results, their tables and figures, and the notebooks.

Only what a folder lacks is played. From a fresh clone that is the per-game rows: about an
hour on two cores, and 4 GB. The exact odds are kept in git; deleting them adds another.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import family
import nbformat
from doc_tables import HEADLINE, PAGES, with_current_tables
from nbclient import NotebookClient

import golfsim
from golfsim.research.claims.judging import SHIPPED

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "results"
STUDY = ("heuristics", "skill", "fair-optimum")
COSTLY = ("skill", "fair-optimum")
LADDER = "random,first,shortest,tallest,expert,master,fair-optimum,perfect"

TABLES = {
    "summary.csv": "report --format csv",
    "claims.csv": "claims --format csv",
    "claims.md": "claims --format markdown",
    "nine-holes.csv": f"rounds --player {LADDER.replace('fair-optimum,', '')} --format csv",
}
FIGURES = {
    "win-rates.png": f"--kind win-rates --player {','.join(HEADLINE)} --draw any",
    "win-rates-stuck.png": f"--kind win-rates --player {LADDER} --draw stuck",
    "distribution.png": "--player tallest,expert --rules strict,wrap --draw any",
    "cumulative.png": "--kind cumulative --player tallest,expert,perfect --rules strict --draw any",
    "tips.png": "--kind differences --measure relative --baseline tallest --rules strict,wrap "
    "--draw any --player longest-run+tallest,follow-on+tallest,clear-column+tallest,"
    "king-ace+tallest,depth+tallest,careless+tallest,count-cards+tallest",
    "rounds.png": "--kind rounds --player random,tallest,expert --rules strict --draw any",
    "convergence.png": "--kind convergence --player tallest --rules strict --draw any",
}


def play() -> golfsim.Results:
    for name in (*STUDY, "strategy"):
        golfsim.run(ROOT / "experiments" / f"{name}.toml", progress=True)
    return golfsim.load(*(RESULTS / name for name in STUDY))


def save_pairs(results: golfsim.Results) -> None:
    """Keep the paired counts that the claims and notebooks use, since the rows stay out of git."""
    golfsim.claims(results)
    for baseline in ("random", "tallest"):
        golfsim.compare(results, baseline, rules="strict, wrap", draw="any")
    golfsim.compare(results.select(["expert", "master", "perfect"]), "expert", draw="any")
    results.save_pairs()


def ship_summaries() -> None:
    """Copy what `golfsim claims` cannot afford to play into the package."""
    shutil.rmtree(SHIPPED, ignore_errors=True)
    for name in COSTLY:
        left_out = shutil.ignore_patterns("games", "chunks.jsonl", "experiment.toml", ".*")
        shutil.copytree(RESULTS / name, SHIPPED / name, ignore=left_out)


def command(name: str, *arguments: str) -> bytes:
    line = [sys.executable, "-m", "golfsim", name, *STUDY, *arguments]
    return subprocess.check_output(line, cwd=RESULTS)


def publish() -> None:
    for folder in ("tables", "figures"):
        (RESULTS / folder).mkdir(exist_ok=True)
    for name, line in TABLES.items():
        (RESULTS / "tables" / name).write_bytes(command(*line.split()))
    for name, line in FIGURES.items():
        command("plot", *line.split(), "--out", f"figures/{name}")


def update_pages(results: golfsim.Results) -> None:
    for page in (ROOT / name for name in PAGES):
        text = with_current_tables(page.read_text(encoding="utf-8"), results)
        page.write_text(text, encoding="utf-8", newline="\n")


def run_notebooks() -> None:
    for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
        notebook = nbformat.read(path, as_version=4)
        place = {"metadata": {"path": path.parent}}
        NotebookClient(notebook, record_timing=False, resources=place).execute()
        for cell in (each for each in notebook.cells if each.cell_type == "code"):
            cell.outputs = [
                each for each in cell.outputs if "Compiling." not in each.get("text", "")
            ]
        nbformat.write(notebook, path)


if __name__ == "__main__":
    study = play()
    family.publish()
    save_pairs(study)
    update_pages(study)
    ship_summaries()
    publish()
    run_notebooks()
