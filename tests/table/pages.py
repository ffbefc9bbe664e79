"""A table, asked as its page asks it."""

import json
import time

from golfsim.table.table import open_table

ENDGAME = "Stock: 6D KS 2H\nFoundation: 4C\n5H\n7S 3D\nEmpty columns: 3 4 5 6 7\n"


class Page:
    def __init__(self, deal=None, **asked):
        asked = {"game": None, "rules": None, "draw": None, "deck": None} | asked
        self.table, self.state = open_table(deal, "games", **asked), {}
        self.greeting = self.ask("look")["messages"]

    def ask(self, do, **request):
        answer = self.table.answer({"do": do, "version": self.state.get("version"), **request})
        self.state = json.loads(json.dumps(answer))
        return self.state

    def do(self, action, **request):
        state = self.ask(action, **request)
        assert not {"refusal", "dropped"} & state.keys() and not state["messages"], state
        return state

    def until(self, condition, **request):
        deadline = time.monotonic() + 400
        while not condition(self.do("look", **request)):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return self.state

    def move(self):
        """The first on offer."""
        return self.do("move", moves=self.state["scene"]["options"][0]["moves"])

    def finish(self):
        while not self.state["over"]:
            self.move()

    @property
    def number(self):
        return int(self.state["version"].partition(".")[0])

    @property
    def faces(self):
        return {tuple(card["slot"]): card["face"] for card in self.state["scene"]["cards"]}

    def waiting(self):
        return [each["number"] for each in self.do("look", panel="unfinished")["unfinished"]]
