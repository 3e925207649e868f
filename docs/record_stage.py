"""Makes the README's moving picture from a saved page. Run: python -m docs.record_stage"""

import io
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

import dessandbox as ds
from tests.browser.driving import CHROMIUM, place_on, slider_stop

PAINTED = "() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))"


def main() -> None:
    frames, milliseconds = [], []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = ds.explore("p2", pool="local-linear").save(Path(folder) / "stage.html")
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 960, "height": 600}, reduced_motion="reduce")
        page.goto(path.as_uri())
        page.wait_for_selector(".stage[data-fetching]")

        def shoot(duration: int) -> None:
            page.evaluate(PAINTED)
            frames.append(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
            milliseconds.append(duration)

        shoot(1200)
        for angle in np.linspace(0, 2 * np.pi, 26)[1:-1]:
            page.mouse.move(*place_on(page, 0.42 + 0.22 * np.cos(angle), 0.58 + 0.24 * np.sin(angle)))
            shoot(220)
        for member in (7, 25):
            page.locator(".tile").nth(member).hover()
            shoot(1100)
        page.mouse.move(*slider_stop(page, "k", 2))
        page.mouse.down()
        for stop in (1, 0, 1, 3, 5, 7):
            page.mouse.move(*slider_stop(page, "k", stop))
            shoot(450)
    # One palette for all frames, so that only what moves is stored.
    palette = Image.fromarray(np.vstack([frames[0], frames[25]])).quantize(127, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(Path(__file__).parent / "stage.gif", save_all=True, append_images=rest, duration=milliseconds, loop=0)


if __name__ == "__main__":
    main()
