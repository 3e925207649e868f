"""A browser tab without Streamlit: its screen, and the edits that its controls send."""

import contextlib
import io
from functools import partial
from urllib.parse import parse_qsl, urlencode

from plotly.graph_objects import Figure

from dessandbox.experiment import script
from dessandbox.lessons import data, guide
from dessandbox.lessons.pages import FILLS
from dessandbox.lessons.rules import ScreenValues
from dessandbox.params import as_text
from dessandbox.screens import edits, scenes
from dessandbox.screens.blocks import Button, Chart, Control, DataTable, Html, Picture, Text, change, walk
from dessandbox.screens.link import Link, Supplied, from_address
from dessandbox.screens.pages import FAULT, screen
from dessandbox.screens.stage.frames import frame
from tests.stages import unpack


class Tab:
    """`address` is like "diversity?w=0.5". `own` is the scene that the host serves."""

    def __init__(self, address="", own=None):
        page, _, query = address.partition("?")
        self.page, self.own = page or "explore", own and own.cached
        self.settings = from_address(dict(parse_qsl(query, keep_blank_values=True)))
        self._show()

    def _link(self):
        file = data.linked(self.settings.get("file"), self.settings.get("digest"))
        return Link(self.page, self.settings, Supplied(file, self.own))

    def _show(self):
        link = self._link()
        here = guide.position(link)
        if here and "revealed" not in self.settings:
            self.send(here.opening())
            self.link.refused.update(link.refused)
            return self
        self.link, self.screen = link, screen(link, fill=FILLS.get(self.page))
        panel = []
        if here:
            made = screen(self._link(), fill=partial(guide.fill, here, self.screen))
            panel, self.settings = made.blocks, self.settings | made.notes
        self.blocks = list(walk([*self.screen.blocks, *panel, self.screen.aside]))
        assert FAULT not in [text.text for text in self.all(Text)]
        return self

    def send(self, edit):
        answers = {name: text for name, text in self.settings.items() if name.startswith("answer:")}
        self.settings, self.page = answers | edits.apply(self._link(), edit), edit.get("page") or self.page
        return self._show()

    def put(self, **changes):
        return self.send(change(**changes))

    def go_to(self, page):
        """As by the page menu."""
        self.settings, self.page = self.settings | self.link.carried, page
        return self._show()

    def all(self, kind):
        return [block for block in self.blocks if isinstance(block, kind)]

    def control(self, name):
        return next(control for control in self.all(Control) if control.param.name == name)

    def set(self, name, value):
        """Move the control of this name."""
        edit = self.control(name).edit
        return self.send({**edit, "value": as_text(value)} if edit else change(**{name: value}))

    def press(self, label):
        button = next(button for button in self.all(Button) if button.label == label)
        assert not button.disabled
        return self.send(button.edit)

    def draw(self):
        """Make what a host would. The app skips Plotly's validation for speed, so it happens here."""
        for chart in self.all(Chart):
            spec = chart.make().to_dict()
            Figure(spec | {"layout": spec["layout"] | {"template": None}})
        for table in self.all(DataTable):
            table.make()
        for picture in self.all(Picture):
            picture.view()
        return self

    @property
    def buttons(self):
        return [button.label for button in self.all(Button)]

    @property
    def controls(self):
        return [control.param.name for control in self.all(Control)]

    @property
    def facts(self):
        return ScreenValues.of(self.screen).facts

    @property
    def words(self):
        return " ".join(block.html for block in self.all(Html))

    def texts(self, *kinds):
        return [block.text for block in self.all(Text) if block.kind in kinds]

    @property
    def complaints(self):
        return [*(f"Ignored: {why}" for why in self.link.refused.values()), *self.texts("error", "warning")]

    @property
    def address(self):
        """With every setting that the screen read."""
        return f"{self.page}?{urlencode(self.link.read, safe=',:')}"

    @property
    def view(self):
        """What the stage is given."""
        return self.all(Picture)[0].view()

    @property
    def method(self):
        """The stage's first method."""
        return self.view["methods"][0]

    def frame(self, key):
        """One of the stage's frames, from the scene that its view names. In the key, {spec} is the method."""
        view = self.view
        spec = ":".join([self.method["id"], *map("=".join, self.method["params"])])
        link = Link("explore", dict(parse_qsl(view["scene"], keep_blank_values=True)), self.link.supplied)
        return unpack(frame(scenes.scene(link), key.format(spec=spec)))

    def printed(self, **names):
        """What the script of "Get the code" prints."""
        return printed_by(script.whole(self.screen.code), **names)


def printed_by(code, **names):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, names)
    return printed.getvalue()


def opens_cleanly(address, own=None):
    tab = Tab(address, own)
    assert tab.complaints == [], address
    return tab.draw()
