"""The table in a notebook. It is the browser's page, which talks through the kernel instead."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

_PAGE = Path(__file__).with_name("page")


class TableWidget(anywidget.AnyWidget):
    _esm = (_PAGE / "notebook.js").read_text(encoding="utf-8")
    _css = (_PAGE / "table.css").read_text(encoding="utf-8")
    modules = traitlets.Dict().tag(sync=True)

    def __init__(self, answer: Callable[[object], dict[str, Any]]) -> None:
        sources = {file.name: file.read_text(encoding="utf-8") for file in _PAGE.glob("*.js")}
        super().__init__(modules=sources)
        self._answer = answer
        self.on_msg(self._talk)

    def _talk(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        self.send({"id": message["id"], "answer": self._answer(message["request"])})
