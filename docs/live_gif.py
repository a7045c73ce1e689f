"""Films the live page in Chromium, and writes live.gif beside this file: python docs/live_gif.py"""

import io
import shutil
import threading
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import expect, sync_playwright

from netdsl.bundled import example
from netdsl.live.page import Page
from netdsl.live.server import Server

SCREEN, PICTURE = (1280, 720), (960, 540)
EPOCHS = (*range(3, 19, 3), *range(19, 31), 32, 35, 40, 50, 70)
DRAG = (*range(0, 150, 25), *range(150, -1, -50))  # pixels
POINTER = ((0, 0), (0, 20), (5, 15), (9, 23), (12, 21), (8, 14), (15, 14))

lesson = Page(example("circles").path)
server = Server(lesson)
threading.Thread(target=server.run, daemon=True).start()
frames, durations = [], []

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": SCREEN[0], "height": SCREEN[1]})
    page.goto(server.address)
    page.wait_for_selector("#network svg")
    while not lesson.view.bench.playback.snapshot.is_compiled:  # or the plane would be coarse
        page.wait_for_timeout(200)
    expect.set_options(timeout=60_000)

    def film(milliseconds: int, pointer: tuple[float, float] | None = None) -> None:
        page.wait_for_timeout(300)
        frame = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        if pointer:
            ImageDraw.Draw(frame).polygon(
                [(pointer[0] + x, pointer[1] + y) for x, y in POINTER], "black", "white"
            )
        frames.append(frame.resize(PICTURE, Image.Resampling.LANCZOS))
        durations.append(milliseconds)

    film(700)
    for epoch in range(1, EPOCHS[-1] + 1):
        page.keyboard.press("ArrowRight")
        expect(page.locator(".status b")).to_have_text(f"Epoch {epoch}")
        if epoch in EPOCHS:
            film(900 if epoch == EPOCHS[-1] else 150)
    link = page.get_by_role("button", name="x[1] → a[1]").bounding_box()
    x, y = link["x"] + link["width"] / 2, link["y"] + link["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    for pixels in DRAG:
        page.mouse.move(x, y + pixels)
        film(500 if pixels in (0, max(DRAG)) else 130, (x, y + pixels))

# One palette for all, so that only what changes is stored.
both = Image.new("RGB", (PICTURE[0], 2 * PICTURE[1]))
both.paste(frames[len(EPOCHS) // 2])
both.paste(frames[-5], (0, PICTURE[1]))
palette = both.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
first.save(
    Path(__file__).with_name("live.gif"), save_all=True, append_images=rest, duration=durations, loop=0
)
