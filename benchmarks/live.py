"""Times the live page in Chromium: python -m benchmarks.live

Each delay runs from the browser's own time stamp of an event to the frame after the page has changed.
Memory is read from /proc, and so on Linux only.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from netdsl.bundled import example

PLAYGROUND = """input x[2]
hidden a[4], b[2]: tanh
output y: logistic
x -> a -> b -> y
data from circles: count 250
learn backprop: rate 0.03, epochs 5000000
"""
ROUNDS = 20
_ROOT = "document.getElementById('netdsl').shadowRoot"
_COUNT_FRAMES = f"""seconds => new Promise(done => {{
  const root = {_ROOT}, epochs = () => +root.querySelector('.status b').dataset.epochs;
  const [first, start] = [epochs(), performance.now()];
  let frames = 0;
  const observer = new MutationObserver(() => frames++);
  observer.observe(root.getElementById('plot'), {{subtree: true, attributes: true}});
  setTimeout(() => {{
    observer.disconnect();
    const taken = (performance.now() - start) / 1000;
    done([frames / taken, (epochs() - first) / taken]);
  }}, 1000 * seconds);
}})"""
_WATCH = f"""([type, selector]) => {{
  const part = {_ROOT}.querySelector(selector);
  window.delay = new Promise(done => addEventListener(type, event => {{
    const observer = new MutationObserver(() => {{
      observer.disconnect();
      requestAnimationFrame(() => done(performance.now() - event.timeStamp));
    }});
    observer.observe(part, {{subtree: true, attributes: true, childList: true, characterData: true}});
  }}, {{once: true, capture: true}}));
}}"""


@contextmanager
def opened(browser: Browser, text: str, cold: bool = False) -> Iterator[tuple[Page, int, float]]:
    """The page, the command's process id, and the seconds until the diagram showed."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.net").write_text(text, encoding="utf-8")
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        command = [sys.executable, "-m", "netdsl", "live", str(Path(folder, "model.net")), "--no-browser"]
        environment = os.environ | ({"NUMBA_CACHE_DIR": folder, "XDG_CACHE_HOME": folder} if cold else {})
        began = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=environment
        ) as live:
            try:
                page.goto(live.stdout.readline())
                page.wait_for_selector("#network svg")
                yield page, live.pid, time.perf_counter() - began
            finally:
                page.close()
                live.kill()


def play(page: Page, speed: str, until_epoch: int) -> None:
    page.get_by_label("Speed").select_option(speed)
    page.get_by_label("Play", exact=True).click()
    epoch = page.locator(".status b")
    while int(epoch.get_attribute("data-epochs")) < until_epoch:
        time.sleep(0.02)


def delays(page: Page, event: str, part: str, act: Callable[[int], None]) -> str:
    times = []
    for round in range(ROUNDS):
        page.evaluate(_WATCH, [event, part])
        act(round)
        times.append(page.evaluate("delay"))
        time.sleep(0.1)
    return f"{statistics.median(times):.0f} ms (worst of {ROUNDS}: {max(times):.0f})"


def row(what: str, figure: str, aim: str) -> None:
    print(f"| {what} | {figure} | {aim} |", flush=True)


def start_up(browser: Browser) -> None:
    with opened(browser, example("circles").text, cold=True) as (page, _, seconds):
        row("from the command to the first lesson, nothing compiled", f"{seconds:.2f} s", "2 s")
        began = time.perf_counter()
        play(page, "auto", 1)
        row("from play to its first epoch", f"{time.perf_counter() - began:.2f} s", "at once")


def small_network(browser: Browser) -> None:
    with opened(browser, PLAYGROUND) as (page, _, _):
        play(page, "1000", 2000)
        for speed, name in (("1000", "1000 epochs a second"), ("inf", "full speed")):
            page.get_by_label("Speed").select_option(speed)
            frames, epochs = page.evaluate(_COUNT_FRAMES, 4)
            row(
                f"2-4-2-1 on 250 points, at {name}",
                f"{frames:.0f} frames and {epochs:,.0f} epochs a second",
                "30 and 600",
            )
        page.get_by_label("Restart", exact=True).click()
        page.get_by_label("Pause").click()
        link = page.get_by_role("button", name="x[1] → a[1]").bounding_box()
        x, y = link["x"] + link["width"] / 2, link["y"] + link["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        time.sleep(0.3)
        row(
            "a dragged weight shows in the boundary",
            delays(page, "pointermove", "#plot", lambda n: page.mouse.move(x, y + 8 + 5 * n)),
            "50 ms",
        )
        page.mouse.up()
        text = page.locator("textarea")

        def edit(round: int) -> None:
            text.evaluate(
                "(area, at) => { area.focus(); area.setSelectionRange(at, at + 1); }", PLAYGROUND.index("4]")
            )
            page.keyboard.press("54"[round % 2])

        row(
            "an edit of a layer's size shows in the diagram",
            delays(page, "keydown", "#network", edit),
            "200 ms",
        )


def digits(browser: Browser) -> None:
    with opened(
        browser, example("digits").text.replace("learn backprop", "learn backprop: epochs 100000")
    ) as (page, _, _):
        play(page, "inf", 5)
        rate = page.get_by_role("slider", name="rate")
        rate.focus()
        answer = delays(
            page,
            "keydown",
            ".knob input.number",
            lambda n: page.keyboard.press(("PageDown", "PageUp")[n % 2]),
        )
        row("a slider answers while the digits train", answer, "100 ms")
        page.locator(".app").focus()
        row(
            "pause and play answer meanwhile",
            delays(page, "keydown", ".play", lambda _: page.keyboard.press(" ")),
            "100 ms",
        )


def memory(browser: Browser, minutes: float) -> None:
    with opened(browser, PLAYGROUND) as (page, process, _):
        play(page, "1000", 2000)
        tools, python, script = page.context.new_cdp_session(page), [], []
        for _ in range(5):
            page.wait_for_timeout(minutes * 60_000 / 5)
            tools.send("HeapProfiler.collectGarbage")
            python.append(
                int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1024
            )
            heap, nodes = tools.send("Runtime.getHeapUsage"), tools.send("Memory.getDOMCounters")["nodes"]
            script.append(f"{heap['usedSize'] / 2**20:.1f} ({nodes})")
        epochs = int(page.locator(".status b").get_attribute("data-epochs"))
        row(
            f"MB in Python at each fifth of {minutes:g} minutes ({epochs:,} epochs)",
            ", ".join(f"{size:.0f}" for size in python),
            "level",
        )
        row("MB in the page's script (and its nodes)", ", ".join(script), "level")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.live", description=__doc__)
    parser.add_argument(
        "--minutes", type=float, default=10, help="of the run that watches memory; 0 leaves it out"
    )
    minutes = parser.parse_args().minutes
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        parser.error("there is no Chromium on the PATH")
    print("| what | measured | aim |\n|---|---|---|")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        start_up(browser)
        small_network(browser)
        digits(browser)
        if minutes:
            memory(browser, minutes)


if __name__ == "__main__":
    main()
