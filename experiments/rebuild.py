"""Rebuild the published tables and figures that are named, or else all of them and the notebooks.

Only what a folder of `results/` lacks is played, so delete one to play its every game again. A
fresh clone lacks the per-game rows, which take about an hour on two cores, and 4 GB.
"""

import argparse
import io
import shutil
import subprocess
import sys

import claim_figure
import doc_tables
import family
import nbformat
import pandas as pd
import pyramid_ceilings
from doc_tables import BEST, EXPERT, MASTER, PAGES, PYRAMIDS, RESULTS, SCORE_STUDY, STUDY
from nbclient import NotebookClient

import golfsim
from golfsim.common.style import save_figure
from golfsim.studies.claims.judging import SHIPPED
from golfsim.table.standing import BEST_SCORE

ROOT = RESULTS.parent
COSTLY = ("skill", "fair-optimum", "winnable", "classic-pyramid")
WITHOUT_ROWS = ("casual", "caddie")
LADDER = "random,first,shortest,tallest,expert,master,fair-optimum,perfect"

TABLES = {
    "summary.csv": "report --format csv",
    "claims.csv": "claims --format csv",
    "claims.md": "claims --format markdown",
    "nine-holes.csv": f"rounds --player {LADDER.replace('fair-optimum,', '')} --format csv",
}
CLAIM = "claim.png"
FOR_SCORE = ("headline", "scores", "trade", "rounds")
FROM_COUNTS = ("strategy", "pyramid", "pyramid-ceilings", "claim", "claims", *FOR_SCORE)  # No rows.
FIGURES = {
    "scores.png": "--kind mean-scores --draw any --player "
    f"random,tallest,expert,{EXPERT},{MASTER},{BEST},perfect",
    "win-rates-stuck.png": f"--kind win-rates --player {LADDER} --draw stuck",
    "distribution.png": "--player tallest,expert --rules strict,wrap --draw any",
    "cumulative.png": "--kind cumulative --player tallest,expert,perfect --rules strict --draw any",
    "tips.png": "--kind differences --measure relative --baseline tallest --rules strict,wrap "
    "--draw any --player longest-run+tallest,follow-on+tallest,clear-column+tallest,"
    "king-ace+tallest,depth+tallest,careless+tallest,count-cards+tallest",
    "rounds.png": "--kind rounds --player random,tallest,expert --rules strict --draw any",
    "convergence.png": "--kind convergence --player tallest --rules strict --draw any",
}


def play(*experiments: str) -> None:
    for name in experiments:
        golfsim.run(ROOT / "experiments" / f"{name}.toml", progress=True)


def study() -> golfsim.Results:
    return golfsim.load(*(RESULTS / name for name in STUDY))


def paired(results: golfsim.Results) -> golfsim.Results:
    """Make the comparisons whose counts the claims and notebooks need, as rows stay out of git."""
    golfsim.claims(results)
    with_rows = results.only(each for each in results.series if each.player not in WITHOUT_ROWS)
    for baseline in ("random", "tallest"):
        golfsim.compare(with_rows, baseline, rules="strict, wrap", draw="any")
    golfsim.compare(results.select(["expert", "master", "perfect"]), "expert", draw="any")
    return results


def ship_summaries() -> None:
    """Copy what `golfsim claims` and the table's handicap cannot afford to play."""
    left_out = shutil.ignore_patterns("games", "chunks.jsonl", "experiment.toml", ".*")
    copies = {name: SHIPPED / name for name in COSTLY} | {"best-score": BEST_SCORE}
    for name, copy in copies.items():
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(RESULTS / name, copy, ignore=left_out)


def command(name: str, *arguments: str) -> str:
    folders = [*STUDY, "classic-pyramid"] if name == "claims" else [*STUDY]
    folders += SCORE_STUDY if "mean-scores" in arguments else ()
    line = [sys.executable, "-X", "utf8", "-m", "golfsim", name, *folders, *arguments]
    return subprocess.check_output(line, cwd=RESULTS, encoding="utf-8")


def publish(name: str) -> None:
    """Write a table or a figure of the study."""
    if name == CLAIM:
        save_figure(lambda: claim_figure.draw(study()), RESULTS / "figures" / name)
        return
    if name in FIGURES:
        command("plot", *FIGURES[name].split(), "--out", f"figures/{name}")
        return
    text = command(*TABLES[name].split())
    if name.endswith(".csv"):
        doc_tables.save_csv(pd.read_csv(io.StringIO(text), dtype=str, na_filter=False), name)
    else:
        text += doc_tables.footnote(name)
        (RESULTS / "tables" / name).write_text(text, encoding="utf-8", newline="\n")


def update_pages(results: golfsim.Results) -> None:
    for page in (ROOT / name for name in PAGES):
        text = doc_tables.with_current_tables(page.read_text(encoding="utf-8"), results)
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


def rebuild(names: list[str]) -> None:
    for folder in ("tables", "figures"):
        (RESULTS / folder).mkdir(parents=True, exist_ok=True)
    if "pyramid-ceilings" in names and not pyramid_ceilings.COUNTS.exists():
        pyramid_ceilings.count()
    surveys = [name for name in family.SURVEYS if {name, f"{name}.csv", f"{name}.png"} & {*names}]
    for name in surveys:
        family.publish(name)
    if any(name.partition(".")[0] in FOR_SCORE for name in names):
        play(*SCORE_STUDY)
    if "strategy" in names:
        play("strategy")
    for game in PYRAMIDS if "pyramid" in names else ():
        file = ROOT / "experiments" / "pyramid.toml"
        asked = {"game": game, "out": RESULTS / game, "rows": False, "progress": True}
        golfsim.run(file, **asked)
        if game in COSTLY:  # The claim needs a sharper rate.
            golfsim.run(players="master", deals="40k", **asked)
    if any(name.partition(".")[0] not in (*surveys, *FROM_COUNTS) for name in names):
        play(*STUDY)
        paired(study()).save_pairs()
    ship_summaries()
    for name in (each for each in names if each in (*TABLES, *FIGURES, CLAIM)):
        publish(name)
    update_pages(study())


if __name__ == "__main__":
    files = (f"{name}.{kind}" for name in family.SURVEYS for kind in ("csv", "png"))
    known = [*doc_tables.TABLES, *TABLES, *FIGURES, CLAIM, *(x for x in files if x != "fair.png")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)}")
    asked = parser.parse_args().names
    if unknown := [name for name in asked if name not in known]:
        parser.error(f"nothing is called {unknown[0]}; choose from {', '.join(known)}")
    rebuild(asked or known)
    if not asked:
        run_notebooks()
