"""A visitor who presses whatever she finds, and the checks that must hold after each of her actions.

She finds controls by their HTML roles, so a new screen or control needs no change here.
"""

import html
import random
import re
import time
from collections import defaultdict
from functools import lru_cache
from urllib.parse import parse_qsl, urlencode, urlsplit

from playwright.sync_api import TimeoutError as Timeout

from dessandbox.lessons.files import load_lessons
from dessandbox.screens.pages import FAULT, PAGES
from dessandbox.screens.stage.frames import frame
from tests.browser.driving import PAINTED, SECONDS, settle, watch
from tests.stages import unpack
from tests.tabs import Tab

ROLES = ("application", "slider", "tab", "radio", "switch", "option", "button")
CONTROLS = ", ".join(["button, a[href], select, input, textarea, summary", *(f"[role={role}]" for role in ROLES)])
# These leave the product, use the network or start minutes of work.
AVOIDED = re.compile(r"fetch|download|upload|browse|benchmark…|new benchmark|repeat|^run|save|main menu|^all$", re.I)
ODD_VALUES = ("foo", "", "-1", "4", "999", "0.37", "0:0.9528,1:0.4902")
LINKED = ("row", "edit", "show", "paint", "member", "k", "explore_view", "subset", "table")

DESCRIBE = """(nodes) => nodes.map((node) => ({
  kind: node.role || (node.matches("input") ? node.type : node.localName),
  name: (node.ariaLabel || node.innerText || "").trim(),
  family: [node.localName, node.role, node.parentElement?.localName, node.parentElement?.classList[0]].join(),
  usable: !node.matches(":disabled, [type=file], [target=_blank], [href^='#']"),
  options: node.options ? [...node.options].filter((one) => !one.hidden).map((one) => one.index) : [],
}))"""
READ = """() => {
  const roots = [document, ...[...document.querySelectorAll("*")].flatMap((node) => node.shadowRoot ?? [])];
  const found = (css) => roots.flatMap((root) => [...root.querySelectorAll(css)]);
  const all = (css) => found(css).filter((node) => node.checkVisibility());
  const texts = (css) => all(css).map((node) => node.textContent.trim());
  const charts = all(".chart[role=img], [data-testid=stPlotlyChart]");
  return {
    address: location.href,
    unfinished: [
      ...all(".stage.loading, .stage.waiting, main[aria-busy=true]").map((node) => node.className),
      ...charts.filter((chart) => !chart.querySelector(".main-svg")).map(() => "a chart"),
      ...texts(".figure b").filter((text) => text === "…"),
      ...(texts("main, .st-key-page").join("") || all(".stage").length ? [] : ["an empty page"]),
      ...(document.documentElement.dataset.stageShows ? ["a change that the address lacks"] : []),
    ],
    errors: texts("[data-testid=stException], [data-testid=stAlert], .message"),
    shown: {
      instance: texts(".verdict .instance"),
      votes: texts(".verdict .line p"),
      trouble: texts(".verdict .trouble").filter(Boolean),
      scores: texts(".figure.own b"),
      goal: texts(".step-live[role=status]").length,
      headings: texts(".heading h1, .step-number"),
      findings: texts(":not(details *, [data-testid=stExpander] *):is(.lead, .figures)"),
      picture: texts(".best-vote, .shown .kit > b, .stage .tabs [aria-pressed=true], .switch [aria-pressed=true]"),
      sliders: all(".controls input").map((input) => input.ariaValueText),
    },
  };
}"""


def parts_of(url):
    """The page and the query, of the app's address, a site's or a saved page's."""
    split = urlsplit(url)
    path, _, query = split.fragment.partition("?") if split.fragment else (split.path, "", split.query)
    pages = [name for name in re.split(r"[/.]", path)[-3:] if name in PAGES]
    return (pages[-1] if pages else "explore"), query


@lru_cache(64)
def python_for(page, query):
    """What Python makes of an address: patterns for the parts of `READ`, and the settings that it refuses."""
    tab = Tab(f"{page}?{query}")
    staging, scene = tab.screen.staging, tab.screen.staged
    expected = {"goal": tab.words.count('class="step-live" role="status"'), "instance": [], "votes": [], "scores": []}
    expected["words"] = html.unescape(re.sub("<[^>]+>", "", tab.words))
    if staging is None or tab.screen.failure:
        return expected, tab.link.refused
    instance = staging.instance
    named = "Your point is new" if instance.edits else f"Test row {instance.row} is {scene.truth(instance)}."
    expected["instance"] = [re.escape(named)]
    for spec in filter(None, (staging.spec, staging.versus)):
        why = scene.explain(spec, instance)
        keeps = why.decided_by == "selection" and spec.id != "ensemble"
        size = f"keeps {why.selected.sum()} member.*" if keeps else ""
        expected["votes"].append(rf"{size}says? (.+ )?{re.escape(str(why.label))},")
        score = unpack(frame(scene, f"score|{staging.measure}|{spec.full()}"))["text"]
        expected["scores"].append(f"^{re.escape(score)}$")
    for part, layer in {"instance": "instance", "votes": "vote", "scores": "scores"}.items():
        if not tab.link.shows(layer):
            expected[part] = []
    return expected, tab.link.refused


def eventually(check, page):
    """Repeat a check until it passes, since the page may still be answering."""
    deadline = time.monotonic() + SECONDS / 2
    while True:
        try:
            return check()
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            page.wait_for_timeout(50)


class Walk:
    """`start` is the first address. Only the app computes every link, so only it may keep a bad value there."""

    def __init__(self, browser, start, seed, touch, is_app=False):
        size = {"width": 400, "height": 840} if touch else {"width": 1280, "height": 720}
        self.context = browser.new_context(viewport=size, has_touch=touch, reduced_motion="reduce")
        self.context.set_default_timeout(1000 * SECONDS)
        self.random, self.touch, self.is_app = random.Random(seed), touch, is_app
        self.start, self.log, self.faults, self.compared = start, [], [], []
        self.context.on("weberror", lambda error: self.faults.append(error.error.stack))
        self.page, self.other = watch(self.context.new_page()), watch(self.context.new_page())

    def run(self, steps):
        moves = {self.use_control: 16, self.reload: 1, self.back: 2, self.change_tab: 1, self.follow_odd_link: 1}
        moves[self.open_step] = 1
        try:
            self.load(self.page, self.start)
            self.check()
            for _ in range(steps):
                self.random.choices(list(moves), list(moves.values()))[0]()
                self.check()
        except Exception as error:
            error.add_note("\n".join(["The walk ended with:", *self.log[-15:], f"at {self.page.url}"]))
            raise
        finally:
            self.context.close()

    def load(self, page, url):
        if "#" in url:  # or only the part after it would change
            page.goto("about:blank")
        page.goto(url)

    def read(self, page):
        """What a page shows, once it is complete."""
        if self.is_app:
            settle(page)
        page.evaluate(PAINTED)
        state = page.evaluate(READ)
        assert not state["unfinished"], state["unfinished"]
        assert not any(FAULT in text or "Traceback" in text for text in state["errors"]), state["errors"]
        return state

    def check(self):
        if not self.touch:
            self.page.mouse.move(0, 0)  # the stage follows the pointer
        eventually(self._check, self.page)
        assert not self.faults, self.faults

    def _check(self):
        # Step through is no part of the address. Closing it must bring back the address's picture.
        close = self.page.get_by_role("group", name="Steps of the selection").get_by_role("button", name="Close")
        if close.is_visible():
            close.dispatch_event("click")
        state = self.read(self.page)
        address, shown = state["address"], state["shown"]
        expected, refused = python_for(*parts_of(address))
        assert self.is_app or not (refused or shown["trouble"]), (refused, shown)
        assert shown["goal"] == expected["goal"], f"Python meets {expected['goal']} goals"
        unknown = [text for text in shown["findings"] if text not in expected["words"]]
        assert self.is_app or not unknown, unknown  # the app's forms add words of their own
        for part in () if shown["trouble"] else ("instance", "votes", "scores"):
            patterns = expected[part]
            texts = shown[part][-len(patterns) :]  # the whole pool's vote comes first
            if part == "votes" and not patterns:
                texts = texts[1:]
            assert len(texts) == len(patterns) and all(map(re.search, patterns, texts)), (patterns, texts)
        if self.compared != [address, shown]:
            # In another tab, since reloading this one would clear any fault that builds up over several actions.
            if self.other.url != address:
                self.load(self.other, address)
            self.expect_shown(self.other, shown)
            self.compared = [address, shown]

    def expect_shown(self, page, before):
        now = self.read(page)["shown"]
        assert now == before, {part: (before[part], now[part]) for part in now if now[part] != before[part]}

    def reload(self):
        self.log.append("reload")
        self.page.reload()
        eventually(lambda: self.expect_shown(self.page, self.compared[1]), self.page)

    def back(self):
        self.log.append("Back")
        session = self.context.new_cdp_session(self.page)
        history = session.send("Page.getNavigationHistory")
        session.detach()
        if history["entries"][history["currentIndex"] - 1]["url"] != "about:blank":
            self.page.go_back()

    def change_tab(self):
        self.log.append("go on in the second tab")
        self.page, self.other = self.other, self.page

    def follow_odd_link(self):
        path, _, query = self.page.url.partition("?")
        settings = dict(parse_qsl(query))
        settings[self.random.choice([*settings, *LINKED])] = self.random.choice(ODD_VALUES)
        self.log.append(f"open {path}?{urlencode(settings)}")
        self.load(self.page, f"{path}?{urlencode(settings)}")

    def open_step(self):
        """By chance alone, she would seldom get far into a lesson."""
        id, lesson = self.random.choice(list(load_lessons().lessons.items()))
        query = f"?lesson={id}&step={self.random.randint(1, len(lesson.steps))}"
        self.log.append(f"open {query}")
        self.load(self.page, f"{self.start}#explore{query}" if self.start.startswith("file:") else self.start + query)

    def use_control(self):
        """Each family of controls is as likely as any other, so that thirty members do not crowd out one map."""
        found, families = self.page.locator(CONTROLS).filter(visible=True), defaultdict(list)
        for at, control in enumerate(found.evaluate_all(DESCRIBE)):
            if control["usable"] and not AVOIDED.search(control["name"]):
                families[control["family"]].append((at, control))
        # An open menu is answered first. Maps and menus change the most, so they get more turns.
        choices = [family for family in families.values() if family[0][1]["kind"] == "option"] or [*families.values()]
        weights = [4 if family[0][1]["kind"] in ("application", "select", "combobox") else 1 for family in choices]
        at, control = self.random.choice(self.random.choices(choices, weights)[0])
        self.log.append(f"{control['kind']} {control['name'][:40]!r} at {self.page.url}")
        try:
            self._use(found.nth(at), control)
        except Timeout:  # something lies over it
            self.log[-1] += ": out of reach"
            self.page.keyboard.press("Escape")

    def _use(self, node, control):
        kind, brief = control["kind"], {"timeout": 3000}
        if kind == "select":
            node.select_option(index=self.random.choice(control["options"]), **brief)
        elif kind in ("number", "text", "textarea"):
            node.fill(str(self.random.randrange(40)), **brief)
            node.press("Tab", **brief)
        elif kind in ("application", "slider", "range"):
            self._point_within(node, brief)
        else:
            (node.tap if self.touch else node.click)(**brief)

    def _point_within(self, node, brief):
        """Press, drag or use a key on a map or a slider."""
        node.scroll_into_view_if_needed(**brief)
        if (box := node.bounding_box(**brief)) is None:
            return
        first, last = (
            (box["x"] + self.random.random() * box["width"], box["y"] + self.random.random() * box["height"])
            for _ in range(2)
        )
        gesture = self.random.choice(["press", "press", "drag", "key"])
        self.log[-1] += f": {gesture}"
        if gesture == "key":
            node.press(self.random.choice(["ArrowLeft", "ArrowRight", "ArrowUp", "Escape"]), **brief)
        elif gesture == "press":
            (self.page.touchscreen.tap if self.touch else self.page.mouse.click)(*first)
        elif self.touch:
            self._swipe(first, last)
        else:
            self.page.mouse.move(*first)
            self.page.mouse.down()
            self.page.mouse.move(*last, steps=3)
            self.page.mouse.up()

    def _swipe(self, first, last):
        session = self.context.new_cdp_session(self.page)
        middle = [(start + end) / 2 for start, end in zip(first, last, strict=True)]
        for kind, points in [("Start", [first]), ("Move", [middle]), ("Move", [last]), ("End", [])]:
            touches = [{"x": x, "y": y} for x, y in points]
            session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
        session.detach()
