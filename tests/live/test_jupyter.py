"""`model.live()` in a JupyterLab that the test starts."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="browser tests need Playwright").expect
pytest.importorskip("jupyterlab", reason="this test needs JupyterLab", exc_type=ImportError)

CELLS = [
    "import netdsl\npage = netdsl.load('perceptron-and').live()\npage",
    "print(page.model.run().ravel(), page.text[-6:])",
]


@pytest.fixture
def lab(tmp_path):
    cells = [
        {"cell_type": "code", "source": cell, "metadata": {}, "outputs": [], "execution_count": None}
        for cell in CELLS
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    (tmp_path / "a.ipynb").write_text(
        json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4})
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex()
    folders = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    options = f"--no-browser --allow-root --ip=127.0.0.1 --port={port} --port-retries=0".split()
    offline = [
        "--LabApp.news_url=",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options, *offline]
    environment = os.environ | folders | {"JUPYTER_TOKEN": token, "IPYTHONDIR": str(tmp_path / "ipython")}
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=log) as server,
    ):
        try:
            while not list((tmp_path / "RUNTIME").glob("jpserver-*.json")):
                assert server.poll() is None, (tmp_path / "log").read_text()
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/lab/tree/a.ipynb?token={token}"
        finally:
            server.terminate()


def test_the_page_works_in_a_notebook(browser, lab):
    with browser.new_context(viewport={"width": 1500, "height": 1000}) as context:
        page = context.new_page()
        page.goto(lab)
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.locator(".jp-Cell .cm-content").first.click()
        page.keyboard.press("Control+Enter")
        page.get_by_role("button", name="Play", exact=True).click(timeout=90_000)
        expect(page.locator(".status")).to_contain_text("Done")
        page.get_by_label("The model's text").click()
        page.keyboard.press("Control+End")
        page.keyboard.type("# abdd")  # keys with which JupyterLab adds and deletes cells
        expect(page.locator("#colours .c1").last).to_have_text("# abdd")
        expect(page.locator(".jp-Cell")).to_have_count(2)
        page.locator(".jp-Cell .cm-content").last.click()
        page.keyboard.press("Control+Enter")
        expect(page.locator(".jp-OutputArea-output").last).to_contain_text("[0. 0. 0. 1.] # abdd")
