"""A lesson's Markdown and formulas, in the app and on a site."""

import os
import threading
from contextlib import contextmanager
from functools import partial
from http.server import ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from dessandbox.publishing import site
from tests.browser.test_site import Host
from tests.servers import serve

LESSON = r"""format = 2
title = "Text"
about = "All kinds."

[[step]]
title = "Kinds"
page = "losses"
show = ["tally"]
look = '''
The **vote** fails {task_cost:.0%} of the time, as [the notes](https://example.org/notes) say:

- <b>typed</b> ![a picture](https://example.org/a.png)
- it needs over $\frac{n}{2}$

$$\sum_{i=1}^{n} y_i > \text{half the pool}$$
'''
question = 'Is $p^{2}$ small? ![a picture](https://example.org/b.png)'
choices = ["Yes", "No"]
correct = "Yes"
answer = 'It is $\sqrt{p^{4}}$.'
"""


@contextmanager
def in_the_app(lesson):
    with serve(env=os.environ | {"DESSANDBOX_LESSONS": str(lesson.parent)}) as (address, _):
        yield address


@contextmanager
def on_a_site(lesson):
    folder = lesson.parent / "site"
    site.publish(folder, [str(lesson)], n_jobs=1)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("host", [in_the_app, on_a_site])
def test_markdown_and_formulas_are_drawn_and_html_is_not(visit, tmp_path, host):
    lesson = tmp_path / "text.toml"
    lesson.write_text(LESSON, "utf-8")
    with host(lesson) as address:
        page = visit(None, 1280, 720)
        page.goto(f"{address}/?lesson=text")
        guide, words = page.locator(".st-key-guide"), page.locator(".step-words")
        expect(words.locator("strong")).to_have_text("vote")
        expect(words.get_by_role("link")).to_have_attribute("href", "https://example.org/notes")
        expect(words.locator("li").first).to_have_text("<b>typed</b> ![a picture](https://example.org/a.png)")
        above, below = (words.locator(f"mfrac > {part}").bounding_box() for part in ("mi", "mn"))
        assert above["y"] < below["y"] and abs(above["x"] - below["x"]) < above["width"]
        expect(page.locator(".step-prompt msup")).to_be_visible()
        expect(page.locator(".step-prompt p")).to_have_css("font-weight", "700")
        expect(guide.locator("img, math dfn")).to_have_count(0)
        guide.get_by_text("Yes", exact=True).click()
        page.get_by_role("button", name="Show the answer").click()
        expect(words.locator("msqrt")).to_be_visible()
