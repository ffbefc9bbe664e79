"""The server as an installed command, and its page in a real browser."""

import json
import random
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import golfsim
from golfsim.game.games import GAMES
from tests.helpers import start, wait_until
from tests.table.pages import ENDGAME

# With no coach to compile, and the same random deals on each run.
PLAIN = """
import os, random
from golfsim.cli.main import golfsim
from golfsim.table import coach, session
coach.Worker.want = lambda self, jobs: None
session.random_deal = lambda: random.Random(len(os.listdir("games"))).randint(1, 10**9)
golfsim()
"""


@contextmanager
def served(*arguments, program=("-c", PLAIN)):
    command = [sys.executable, *program, "play", "--no-browser", "--out", "games", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


@pytest.mark.slow
def test_the_server_answers_only_its_own_page():
    with served() as address:
        parts = urlsplit(address)
        assert parts.hostname == "127.0.0.1"

        def status(query=parts.query, body='{"do": "look"}', **headers):
            connection = HTTPConnection(parts.netloc, timeout=60)
            connection.request("POST", f"/table?{query}", body, headers)
            return connection.getresponse().status

        assert status() == status(Origin=f"http://{parts.netloc}") == 200
        assert status("") == status("token=guess") == 403
        assert status(Host="example.test") == status(Origin="http://example.test") == 403
        assert (status(body="{"), status(body=" " * 20_000)) == (400, 413)


def test_a_port_in_use_says_what_to_do(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("play", "--no-browser", "--port", taken.getsockname()[1], exit_code=2)
    assert "Give another --port" in result.stderr


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    with browser.new_context(has_touch=True, reduced_motion="reduce") as context:
        faults = []
        context.on("weberror", lambda error: faults.append(error.error))
        context.set_default_timeout(120_000)
        page = context.new_page()
        page.faults = faults
        yield page


def expect(locator):
    from playwright.sync_api import expect

    expect.set_options(timeout=300_000)  # The coach may have to compile.
    return expect(locator)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def deal(page, **fields):
    button(page, "New game").click()
    for name, value in fields.items():
        field = page.locator(f"[name={name}]")
        field.fill(value) if name == "deal" else field.select_option(value)
    button(page, "Deal").click()


def column(name):
    return golfsim.history("games")[name].tolist()


@pytest.mark.slow
def test_every_game_fits_a_phone_either_way_up_and_is_played_by_touch(page):
    with served("--game", "tripeaks") as address:
        asked = []
        page.on("request", lambda request: asked.append(urlsplit(request.url).hostname))
        held = []  # The first click comes before the first answer.
        page.route("**/table?*", lambda route: held.append(route), times=1)
        page.goto(address)
        while not held:
            page.wait_for_timeout(50)
        assert not page.locator(".messages").is_visible()
        button(page, "New game").dispatch_event("click")
        held.pop().continue_()
        button(page, "Cancel").click()
        for name, game in GAMES.items():
            deal(page, game=name, want="number", deal="2")
            expect(page.locator(".title")).to_have_text(re.compile(f"^{name} .*deal 2$"))
            expect(page.locator(".left")).to_contain_text(f"{game.most_strokes} to clear")
            for width, height in [(740, 340), (360, 700)]:
                page.set_viewport_size({"width": width, "height": height})
                for side, most in [("right", width), ("bottom", height)]:
                    edges = f"all => all.map(x => x.getBoundingClientRect().{side})"
                    found = page.locator("button:visible:not(.leaving)").evaluate_all(edges)
                    assert max(found) <= most, name
            box = page.locator(".board").bounding_box()
            draws = page.locator(".draw:visible, .stock:visible")
            page.wait_for_timeout(500)  # Or the browser counts it with the last, as a double tap.
            (draws.last if game.stock else page.locator(".playable").first).tap()
            expect(button(page, "Undo")).to_be_enabled()
            assert page.locator(".board").bounding_box() == box
    assert set(asked) == {"127.0.0.1"} and not page.faults


@pytest.mark.slow
def test_the_coach_by_keyboard_and_mouse(page):
    Path("board.txt").write_text(ENDGAME)
    with served("board.txt", program=("-m", "golfsim")) as address:
        page.goto(address)
        expect(page.get_by_label("3 of diamonds, column 2, playable")).to_be_visible()
        page.keyboard.press("h")
        expect(page.locator(".chance.best")).to_have_text("50%")
        page.get_by_label("Aim").select_option("strokes")
        expect(page.locator(".chance.best")).to_have_text(re.compile(r"^\d\.\d\d$"))
        page.get_by_label("Aim").select_option("win")
        expect(page.locator(".chance.best")).to_have_text("50%")
        page.get_by_label("Tutor").select_option("5")
        page.get_by_label("3 of diamonds").click()
        page.get_by_role("button", name="Play it anyway").click()
        expect(page.locator(".left")).to_have_text("2 to clear")
        page.reload()
        expect(page.locator(".left")).to_have_text("2 to clear")
        expect(page.get_by_label("Tutor")).to_have_value("5")
        with page.expect_response(lambda answer: '"limit"' in answer.request.post_data):
            page.get_by_label("Tutor").focus()
            page.get_by_label("Tutor").select_option("0")
        for key in "d5dd":
            version = page.locator(".said").inner_text()
            page.keyboard.press(key)
            expect(page.locator(".said")).not_to_have_text(version)
        page.get_by_label("Try move 1 again").click()
        expect(page.locator(".said")).to_contain_text("Move 1 again")
        page.keyboard.press("5")
        expect(page.locator(".said")).to_contain_text("as good as any")
        page.keyboard.press("u")
        expect(page.locator(".said")).to_contain_text("Move 1 again")
        page.get_by_role("button", name="My record").click()
        expect(page.get_by_label("Your record")).to_contain_text("You won 0 of 1 game")
    expect(page.get_by_role("alert")).to_contain_text("The table has closed")
    assert not page.faults and column("finished") == [True]


@pytest.mark.slow
def test_pairs_dialogs_and_a_real_table_by_hand(page):
    with served("3", "--game", "pyramid") as address:
        page.goto(address)
        first, other = page.locator(".playable").first, page.locator(".playable").nth(1)
        first.click()
        other.click()
        expect(other).to_have_class(re.compile("lifted"))
        other.dblclick()
        expect(page.locator(".lifted")).to_have_count(0)
        page.locator(".card[aria-label$='the stock']:not(.stock)").click()
        expect(page.locator(".count").last).to_have_text("waste 2")

        deal(page, game="golf", rules="wrap", want="number", deal="twelve")
        expect(page.locator("dialog .messages")).to_contain_text("twelve")
        page.locator("[name=game]").select_option("pyramid")
        page.locator("[name=mode]").select_option("round")
        expect(page.locator("[name=opponent] option")).to_have_text(
            ["random", "tallest", "expert", "expert(objective=strokes)"]
        )
        page.locator("[name=game]").select_option("tripeaks")
        assert page.locator("[name=rules]").input_value() == "wrap"
        page.locator("[name=mode]").select_option("beside")
        button(page, "Start").click()

        expect(page.locator("dialog")).to_be_hidden()
        line = page.get_by_label("Type cards")
        page.keyboard.type("9D 2 3 4 5 6 7 8 9 Z\n")
        expect(page.get_by_role("alert")).to_contain_text("'Z' is not a card")
        page.keyboard.press("Backspace")
        page.keyboard.type("K 9\n")
        expect(line).to_be_hidden()
        page.get_by_label("King, slot 28").click()
        button(page, "Q").click()
        expect(page.get_by_label("Queen, slot 28")).to_be_visible()
        page.keyboard.press("d")
        expect(line).to_have_value("")
        expect(line).to_be_visible()
        page.keyboard.type("8D\n")
        expect(page.locator(".said")).to_contain_text("Drew the 8 of diamonds")
    assert column("moves") == ["draw", "draw"] and not page.faults


class Walker:
    """A clumsy person, with two tabs. `meant` is the move that they last clicked on."""

    def __init__(self, page, servers):
        self.chance, self.servers = random.Random(1), servers
        self.tabs = [page, page.context.new_page()]
        self.files, self.last_tab = {}, None
        self.restart()

    def restart(self):
        self.servers.close()
        address = self.servers.enter_context(served("--game", "tiny.json"))
        for tab in self.tabs:
            tab.goto(address)
            tab.locator(".card").first.wait_for(state="attached")

    def settle(self, tab):
        """Requests go in turn, so once a look is answered, so is all before it."""
        with tab.expect_response(lambda answer: '"look"' in answer.request.post_data):
            tab.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    def press(self, tab, target):
        """Once, or twice with time for an answer between. Gives whether there was a target."""
        if not target.count() or not target.first.is_enabled():
            return False
        box = target.first.bounding_box()
        session = tab.context.new_cdp_session(tab)
        at = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left"}
        now = time.time()  # The clicks carry their own times, so a slow machine changes nothing.
        for count in range(1, self.chance.choice([2, 3])):
            for kind in ("mousePressed", "mouseReleased"):
                when = {"timestamp": now + count / 5, "clickCount": count}
                session.send("Input.dispatchMouseEvent", {"type": kind, **at, **when})
            self.settle(tab)
        session.detach()
        return True

    def step(self):
        """Makes one gesture, and gives its name."""
        tab = self.chance.choice(self.tabs[:1] * 4 + self.tabs[1:])
        gesture = self.chance.choices(list(GESTURES), GESTURES.values())[0]
        self.is_fresh, self.last_tab, self.meant = tab is self.last_tab, tab, None
        if gesture == "move":
            cards = tab.locator(".playable, .stock[aria-disabled=false]").all()
            for card in self.chance.sample(cards, len(cards))[:1]:
                place = re.search(r"column (\d)", card.get_attribute("aria-label"))
                self.meant = int(place[1]) - 1 if place else golfsim.DRAW
                self.press(tab, card)
        elif gesture == "key":
            tab.keyboard.press(self.chance.choice("ddd23456789"))
        elif gesture in ("Undo", "Hint"):
            self.press(tab, button(tab, gesture))
            self.press(tab, tab.get_by_role("button", name=re.compile("Show the|Undo the")))
        elif gesture == "next":
            self.press(tab, tab.locator(".cloth .main"))
        elif gesture == "Give up" and self.press(tab, button(tab, gesture)):
            self.press(tab, tab.get_by_role("button", name="Give up this"))
        elif gesture == "new" and self.press(tab, button(tab, "New game")):
            tab.locator("[name=mode]").select_option(self.chance.choice(["single", "round"]))
            self.press(tab, button(tab, "Deal"))
        elif gesture == "take up" and self.press(tab, button(tab, "Unfinished")):
            tab.locator("dialog h2").wait_for()
            self.press(tab, tab.get_by_role("button", name="Take up"))
        elif gesture == "reload":
            tab.reload()
            tab.locator(".card").first.wait_for(state="attached")
        elif gesture == "restart":
            self.restart()
        self.settle(tab)
        tab.keyboard.press("Escape")
        assert not tab.locator(".notices .messages").is_visible()
        return gesture

    def changes(self):
        before = self.files
        self.files = {x.name: json.loads(x.read_text()) for x in Path("games").glob("game-*")}
        assert before.keys() <= self.files.keys()
        found = ["deal" for name in self.files if name not in before]
        for name, old in before.items():
            new = self.files[name]
            assert (new["deal"], new["round"]) == (old["deal"], old["round"])
            found += ["move"] * (len(new["events"]) - len(old["events"]))
            found += ["undo"] * (len(old["events"]) - len(new["events"]))
            assert all(x == y for x, y in zip(old["events"], new["events"], strict=False))
            assert self.meant is None or new["events"][len(old["events"]) :] in ([], [self.meant])
            found += ["hint"] * (new["hints"] - old["hints"])
            found += ["give up"] * (new["is_abandoned"] != old["is_abandoned"])
        return found


GESTURES = {"move": 30, "key": 12, "next": 20, "Undo": 6, "Hint": 4, "Give up": 6, "new": 5}
GESTURES |= {"take up": 6, "reload": 4, "restart": 2}
MAY = {"move": "move", "key": "move", "Hint": "hint", "Give up": "give up", "Undo": "undo deal"}
MAY |= {"next": "deal", "new": "deal", "restart": "deal"}


@pytest.mark.slow
def test_a_random_walk_loses_nothing_and_records_only_what_was_done(page):
    Path("tiny.json").write_text('{"name": "tiny", "columns": 4, "height": 2, "stock": 4}')
    with ExitStack() as servers:
        walker, made = Walker(page, servers), set()
        walker.changes()
        for _ in range(120):
            gesture, changes = walker.step(), walker.changes()
            assert len(changes) <= 1 and all(x in MAY.get(gesture, "") for x in changes), gesture
            if walker.is_fresh and walker.meant is not None:
                assert changes == ["move"]
            made.update(changes)
        page.reload()
        button(page, "Unfinished").click()
        games = golfsim.history("games")
        is_open = ~(games["finished"] | games["abandoned"])
        goes_on = games.index.isin(games.dropna(subset="round").groupby("round").tail(1).index)
        expect(page.locator("dialog li")).to_have_count(int((is_open | goes_on).sum()))
    for _, holes in games.groupby("round")["hole"]:
        assert holes.tolist() == list(range(1, len(holes) + 1))
    assert made == {"move", "undo", "hint", "give up", "deal"} and not page.faults


@pytest.mark.slow
def test_a_name_stays_text(page):
    name = "<img src=x onerror=alert(1)>"
    Path("odd.json").write_text(json.dumps({"name": name, "columns": 7, "height": 5}))
    with served("--game", "odd.json") as address:
        page.goto(address)
        expect(page.locator(".title")).to_contain_text(name)
        assert page.locator("img").count() == 0


@pytest.fixture
def run(page, tmp_path, monkeypatch):
    """Opens JupyterLab. Runs cell 0 to be busy, 1 to end the kernel, or 2 for the table."""
    import nbformat

    Path("board.txt").write_text(ENDGAME)
    table = 'import golfsim\ngolfsim.play(golfsim.read_board("board.txt", notify=len), out="games")'
    busy = 'import os, time\nwhile not os.path.exists("go"): time.sleep(0.1)'
    cells = list(map(nbformat.v4.new_code_cell, [busy, "import os; os._exit(0)", table]))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), "table.ipynb")
    for name in ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    quiet = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    quiet += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    where = ["--ip=127.0.0.1", "--port=0", "--no-browser", "--allow-root"]
    page.set_viewport_size({"width": 1280, "height": 1400})
    with start(*where, *quiet, module="jupyterlab") as lab:
        try:
            wait_until(lambda: any(x.read_text() for x in tmp_path.glob("jupyter/jpserver-*.json")))
            server = json.loads(next(tmp_path.glob("jupyter/jpserver-*.json")).read_text())
            page.goto(f"{server['url']}lab/tree/table.ipynb?token={server['token']}")
            page.get_by_text("| Idle").wait_for()

            def run(cell):
                page.locator(".jp-Cell .cm-content").nth(cell).click()
                page.keyboard.press("Control+Enter")

            yield run
        finally:
            lab.terminate()


@pytest.mark.slow
def test_the_coach_in_jupyterlab_and_a_kernel_that_is_busy_or_gone(page, run):
    run(2)
    button(page, "Hint").click()
    expect(page.locator(".chance.best")).to_have_text("50%")
    page.get_by_label("Tutor:").select_option("5")
    page.get_by_label("3 of diamonds").click()
    button(page, "Play it anyway").click()
    expect(page.locator(".golfsim .left")).to_have_text("2 to clear")
    page.keyboard.press("d")
    expect(page.locator(".said")).to_contain_text("Drew the 6")
    run(0)
    expect(page.locator(".silent")).to_contain_text("Waiting for the kernel")
    for _ in range(3):
        page.locator(".stock").dispatch_event("click")
    Path("go").touch()
    expect(page.locator(".silent")).to_be_hidden()
    button(page, "Give up").click()
    button(page, "Give up this game").click()
    expect(page.locator(".review")).to_contain_text(") gave up 50.0 points")
    run(1)
    expect(page.locator(".silent")).to_contain_text("run this cell again")
    assert column("moves") == ["2 draw"]


def hide(page, is_hidden):
    """A hidden table asks nothing of its own accord."""
    change = "value => Object.defineProperty(document, 'hidden', {value, configurable: true})"
    page.evaluate(change, is_hidden)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


@pytest.mark.slow
def test_a_kernel_that_ends_between_two_requests(page, run):
    hide(page, True)
    run(2)
    page.get_by_label("3 of diamonds").click()
    expect(page.locator(".golfsim .left")).to_have_text("2 to clear")
    run(1)
    page.locator(".jp-Dialog .jp-mod-accept").click()
    page.set_viewport_size({"width": 1366, "height": 650})
    hide(page, False)
    expect(page.locator(".silent")).to_contain_text("restarted or stopped, so run this cell again")
    expect(page.locator(".silent")).to_be_in_viewport()
    page.locator(".jp-Cell").last.evaluate("cell => cell.classList.add('jp-mod-outputsScrolled')")
    expect(page.locator(".silent")).to_be_in_viewport()
    assert column("moves") == ["2"]


@pytest.mark.slow
def test_no_dialog_covers_the_news_that_the_games_or_the_server_have_gone(page):
    with served("3", "--rules", "wrap") as address:
        page.goto(address)
        expect(page.locator(".left")).to_have_text("35 to clear")
        Path("games").rename("elsewhere")
        Path("games").touch()
        button(page, "My record").click()
        expect(page.locator(".notices .messages")).to_contain_text("Cannot read")
        expect(page.locator("dialog")).to_be_hidden()
        Path("games").unlink()
        expect(page.locator(".notices .messages")).to_contain_text("Put it back")
        button(page, "New game").click()
        expect(page.locator("[name=rules]")).to_have_value("wrap")
        button(page, "Cancel").click()
        Path("elsewhere").rename("games")
        button(page, "My record").click()
        expect(page.get_by_label("Your record")).to_contain_text("no games yet")
    expect(page.locator(".silent")).to_contain_text("The table has closed")
    expect(page.locator("dialog")).to_be_hidden()


@pytest.mark.slow
def test_an_answer_that_is_cut_short_says_that_the_table_has_closed(page):
    with served("3") as address:
        page.route("**/table?*", lambda route: route.fulfill(body='{"messages": ['))
        page.goto(address)
        expect(page.locator(".silent")).to_contain_text("The table has closed")
        page.unroute_all(behavior="wait")
        expect(page.locator(".left")).to_have_text("35 to clear")
        expect(page.locator(".silent")).to_be_hidden()


@pytest.mark.slow
def test_a_lifted_card_leaves_only_its_own_pairs_figure_and_new_says_what_leaving_costs(page):
    def with_a_hint(route):
        """The 4 on the waste pairs with the 9, which does better with the other 4."""
        figures = [{"move": move, "text": text} for move, text in [(23, "1"), (26, "1"), (28, "9")]]
        hint = {"figures": figures, "partners": {23: 26, 26: 23, 28: 26}, "noun": "strokes"}
        route.fulfill(json=route.fetch().json() | {"hint": hint})

    with served("735084683", "--game", "relaxed-pyramid") as address:
        page.route("**/table?*", with_a_hint)
        page.goto(address)
        expect(page.locator(".chance")).to_have_text(["1", "1", "9"])
        page.get_by_label("4 of spades, the waste").click()
        expect(page.locator(".chance")).to_have_text(["9", "9"])
        expect(page.get_by_label("9 of diamonds").locator(".chance")).to_have_text("9")
        page.keyboard.press("u")
        expect(page.locator(".chance")).to_have_text(["1", "1", "9"])
        page.unroute_all(behavior="wait")
        deal(page, game="golf")
        expect(page.locator(".stakes")).to_have_text("Counts for your record")
        button(page, "New game").click()
        expect(page.locator("dialog")).to_contain_text("counts it as lost, with 35 cards left")
    assert not page.faults
