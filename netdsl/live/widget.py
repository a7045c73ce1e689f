"""The page as a Jupyter widget. Its messages travel through the kernel, so it opens no port."""

from collections.abc import Callable
from typing import Any

import anywidget

from netdsl.live.bundle import module
from netdsl.live.page import Page
from netdsl.studies.study import Study


class LiveWidget(anywidget.AnyWidget):
    _esm = module("jupyter.js")

    def __init__(self, page: Page, as_model: Callable[[Study], Study]) -> None:
        super().__init__()
        self._page, self._as_model = page, as_model
        self.on_msg(self._answer)

    @property
    def text(self) -> str:
        """What stands in the editor."""
        return self._page.documents.current.text

    @property
    def model(self) -> Study:
        """The network as it is on the page now."""
        return self._as_model(self._page.model())

    def _answer(self, _: Any, content: dict[str, Any], buffers: Any) -> None:
        frame: dict[str, Any] | None = None
        try:
            frame = self._page.handle(content["message"])
        finally:  # the view waits for an answer, while Jupyter logs the fault
            self.send({"view": content["view"], "frame": self._page.failed() if frame is None else frame})
