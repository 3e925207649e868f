"""Opening the app in Streamlit's test harness."""

import json
from urllib.parse import parse_qsl

from plotly.graph_objects import Figure
from streamlit.testing.v1 import AppTest

from tests.servers import ROOT
from tests.stages import commit_state, unpack


def open_app(link="", browser=None):
    """`link` is like "diversity?w=0.5". It opens in a new browser, or in that of the app `browser`."""
    page, _, query = link.partition("?")
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
    app.query_params.update(parse_qsl(query, keep_blank_values=True))
    app.session_state["next_page"] = page or "explore"
    if browser is not None:
        app.session_state["secret"] = browser.session_state["secret"]
    return checked(app.run())


def checked(app):
    assert not app.exception, app.exception[0].message
    return app


def validate_charts(app):
    """The app skips Plotly's validation for speed, so it happens here."""
    for chart in app.get("plotly_chart"):
        spec = json.loads(chart.proto.spec)
        Figure(spec | {"layout": spec["layout"] | {"template": None}})


def facts(app):
    return app.session_state["run"].facts


def words(app):
    return " ".join(element.proto.body for element in app.get("html") if "<style>" not in element.proto.body)


def complaints(app):
    return [alert.value.replace("\\", "").replace("\u2060", "") for alert in (*app.error, *app.warning)]


def press(app, label):
    return checked(next(button for button in app.button if button.label == label).click().run())


def _stage(app):
    return next(part.proto for part in app.get("bidi_component") if part.proto.component_name == "stage")


def staged(app):
    """The view that the stage was given."""
    return json.loads(_stage(app).json)["view"]


def piece(app, kind):
    """The piece of this kind that came with the view."""
    pieces = json.loads(_stage(app).json)["pieces"]
    return unpack(next(packed for key, packed in pieces.items() if key.split("|")[0] == kind))


def stage_controls(app):
    return [control["name"] for control in staged(app)["controls"]]


def commit(app, changes):
    """Change settings on the stage."""
    states = app._tree.get_widget_states()
    states.widgets.append(commit_state(_stage(app).id, changes))
    return checked(app._run(states))
