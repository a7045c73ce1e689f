"""One Chromium for all the tests of the live page, and for each test a server of its own."""

import shutil
import threading

import pytest

from netdsl.bundled import example
from netdsl.live.page import Page
from netdsl.live.server import Server
from tests.live.driver import Tab


@pytest.fixture(scope="package")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="browser tests need Playwright")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("browser tests need Chromium on the PATH")
    playwright.expect.set_options(timeout=60_000)  # the first run on a computer waits for the compiler
    with playwright.sync_playwright() as running:
        yield running.chromium.launch(executable_path=chromium)


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """From a lesson's name or a model's text to a running server; a text is saved as mine.net."""
    monkeypatch.chdir(tmp_path)
    servers = []

    def start(model):
        path = tmp_path / "mine.net" if "\n" in model else example(model).path
        if "\n" in model:
            path.write_text(model, encoding="utf-8")
        server = Server(Page(path))
        threading.Thread(target=server.run, daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def visit(browser, serve):
    """Opens a tab on a new server or on a given one. No script may fail, and no fault of netdsl's show."""
    context, tabs = browser.new_context(viewport={"width": 1280, "height": 720}), []

    def open_tab(model):
        tabs.append(Tab(context.new_page(), serve(model) if isinstance(model, str) else model))
        return tabs[-1]

    yield open_tab
    context.close()
    assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture(autouse=True)
def no_fault_is_logged(caplog):
    yield
    assert [record.getMessage() for record in caplog.get_records("call") if record.exc_info] == []
