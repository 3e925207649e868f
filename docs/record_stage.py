"""Makes the README's pictures from the running app. Run: python -m docs.record_stage [NAME ...]"""

import io
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.browser.driving import CHROMIUM, fetched, place_on, settle, slider_stop, watch
from tests.servers import serve

FOLDER = Path(__file__).parent
STILLS = {
    "losses": "losses",
    "diversity": "diversity",
    "versus": "?versus=ola",
    "digits": "?data=digits&pool=patches&row=125",
    "sentences": "?data=sentences&row=134&colour=source",
}


def screenshot(page: Page) -> Image.Image:
    settle(page)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def record(page: Page) -> None:
    """Move the pointer over the map, point at two members, and drag k."""
    shots = [(screenshot(page), 1500)]
    for angle in np.linspace(0, 2 * np.pi, 18)[1:-1]:
        page.mouse.move(*place_on(page, 0.42 + 0.22 * np.cos(angle), 0.58 + 0.24 * np.sin(angle)))
        shots.append((screenshot(page), 400))
    for member in (7, 25):
        page.locator(".tile").nth(member).hover()
        shots.append((screenshot(page), 1200))
    page.mouse.move(*slider_stop(page, "k", 6))
    page.mouse.down()
    for stop in (0, 2, 6, 12, 18):
        page.mouse.move(*slider_stop(page, "k", stop))
        shots.append((screenshot(page), 600))
    page.mouse.up()
    frames, milliseconds = zip(*shots, strict=True)
    # One palette for all frames, so that only what moves is stored.
    palette = Image.fromarray(np.vstack(frames[::4])).quantize(160, Image.Quantize.MEDIANCUT)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(FOLDER / "stage.gif", save_all=True, append_images=rest, duration=milliseconds, loop=0)


def main(names: list[str]) -> None:
    with serve() as (address, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])

        def visit(link: str) -> Page:
            page = watch(browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce"))
            page.set_default_timeout(120_000)
            page.goto(f"{address}/{link}")
            if link != "losses":  # that page fetches no frames
                fetched(page)
            return page

        for name in names or ["stage", *STILLS]:
            if name == "stage":
                record(visit(""))
            else:
                screenshot(visit(STILLS[name])).save(FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main(sys.argv[1:])
