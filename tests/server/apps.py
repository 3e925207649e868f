"""Opening the app in Streamlit's test harness, for what needs a session: the address, forms and uploads."""

import json
import time
from urllib.parse import parse_qsl

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.proto.WidgetStates_pb2 import WidgetState
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from dessandbox.server import cookies
from dessandbox.server.session import Session
from dessandbox.server.visitor import Visitor


def open_app(link="", browser=None, is_host=False):
    """`link` is like "diversity?w=0.5". It opens in a new browser, or in that of the app `browser`."""
    page, _, query = link.partition("?")
    app = AppTest.from_string("from app import main\nmain()", default_timeout=120)  # it cannot run an `st.App`
    app._bidi_component_manager = BidiComponentManager()  # or it searches all installed packages for components
    app.query_params.update(parse_qsl(query, keep_blank_values=True))
    owner = session(browser).visitor.id if browser else cookies.visitor_id(cookies.new_secret())
    app.session_state["session"] = Session(Visitor(owner, is_host), None)
    return go_to(app, page or "explore")


def reloaded(app, link):
    """The same tab in a new session, once its script has named the old one."""
    new = open_app(link, app)
    [shell] = [part.proto for part in new.get("bidi_component") if "session" in json.loads(part.proto.json)]
    states = new._tree.get_widget_states()
    states.widgets.append(WidgetState(id=shell.id, json_value=json.dumps({"earlier": [session(app).id]})))
    return checked(new._run(states))


def go_to(app, page):
    app._page_hash = calc_hash(page)  # `switch_page` finds only pages that are files
    return checked(app.run())


def checked(app):
    assert not app.exception, app.exception[0].message
    return app


def session(app):
    return app.session_state["session"]


def settings(app):
    return dict(session(app).settings)


def words(app):
    return " ".join(element.proto.body for element in app.get("html") if "<style>" not in element.proto.body)


def complaints(app):
    return [alert.value.replace("\\", "").replace("\u2060", "") for alert in (*app.error, *app.warning)]


def press(app, label):
    return checked(next(button for button in app.button if button.label == label).click().run())


def field(app, label):
    return next(one for one in (*app.multiselect, *app.number_input, *app.selectbox) if one.label == label)


def opened(app, label):
    """With this popover open. The harness closes it again at the next run."""
    app.session_state[f"popover-{label}"] = True
    return checked(app.run())


def shared_query(app):
    return next(code.value for code in opened(app, "Share").code if code.value.startswith("?"))[1:]


def script(app):
    return next(code.value for code in opened(app, "Get the code").code if code.value.startswith("import dessandbox"))


def _picture(app):
    return next(part.proto for part in app.get("bidi_component") if "view" in json.loads(part.proto.json))


def given(app):
    """What the page's picture was given."""
    return json.loads(_picture(app).json)


def send(app, *edits):
    """As the page's picture does."""
    numbered = [{"id": time.time_ns() // 1000 + place} | edit for place, edit in enumerate(edits)]
    states = app._tree.get_widget_states()
    states.widgets.append(WidgetState(id=_picture(app).id, json_value=json.dumps({"edits": numbered})))
    return checked(app._run(states))
