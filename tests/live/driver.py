"""Works the live page: a `Tab` with the mouse and keys in Chromium, a `Remote` by messages alone."""

import time

from netdsl.bundled import example
from netdsl.live.documents import Document
from netdsl.live.page import Page

SIZES = {"network": [620, 420], "plot": [310, 300], "curves": [310, 130], "knobs": [950, 50]}


class Remote:
    def __init__(self, model, folder=None, **styles):
        first = Document("model.net", model, folder) if "\n" in model else example(model).path
        self.page, self.parts = Page(first, **styles), {}
        self.send("hello", dark=False)
        self.send("resize", sizes=SIZES)

    @property
    def playback(self):
        return self.page.view.bench.playback

    @property
    def values(self):
        return self.playback.snapshot.session.values.tolist()

    def send(self, do, **more):
        self.frame = self.page.handle({"do": do, **more})
        self.parts |= self.frame["parts"]
        return self.frame

    def do(self, do, **more):
        """Sends a message, and ticks until the page is at rest."""
        self.send(do, **more)
        while self.frame.get("again") == 0 or self.playback.is_compiling:
            time.sleep(0.02 if self.playback.is_compiling else 0)
            self.send("tick")
        self.send("tick")
        return self

    def plot(self, kind):
        """Once the code that it needs is compiled."""
        while "Compiling" in self.do("plot", kind=kind).parts["plot"]:
            time.sleep(0.05)
        return self.parts["plot"]

    def finish(self):
        return self.do("speed", value="inf").do("play")

    def set(self, owner, value):
        self.page.view.bench.chosen = ()
        return self.do("handle", on=owner, phase="click", by=0).do("value", value=str(value))


class Tab:
    def __init__(self, page, server):
        self.page, self.server, self.errors = page, server, []
        page.on("pageerror", self.errors.append)
        page.goto(server.address)
        page.wait_for_selector("#network > *")
        self.text = page.locator("textarea")
        self.status = page.locator(".status")

    def __call__(self, selector):
        return self.page.locator(selector)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, name):
        return self.page.get_by_role("textbox", name=name, exact=True)

    def slider(self, name):
        return self.page.get_by_role("slider", name=name, exact=True)

    def label(self, name):
        """The number on a link."""
        return self(f'[data-label="{name}"]')

    def state_of_letter(self):
        """The colours of the diagram's second grid of 7 × 5 cells."""
        cells = self("#network [aria-hidden] rect:not([fill=none])")
        return cells.evaluate_all("cells => cells.map(cell => cell.getAttribute('fill'))")[35:70]

    def enter(self, name, text):
        self.field(name).click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(text + "\n")

    def type_at_end(self, text):
        self.text.click()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.type(text)

    def spot(self, element, across=0.5, down=0.5):
        box = element.bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def drag(self, start, right=0, up=0):
        mouse = self.page.mouse
        mouse.move(*start)
        mouse.down()
        mouse.move(start[0] + right, start[1] - up, steps=4)
        mouse.up()

    def play_to_the_end(self):
        self.page.get_by_label("Speed").select_option("inf")
        self.button("Play").click()
        self.status.get_by_text("Done").wait_for(timeout=120_000)

    def download(self, name):
        self("summary").get_by_text("Export").click()
        with self.page.expect_download() as download:
            self.button(name).click()
        return download.value.suggested_filename, download.value.path().read_bytes()
