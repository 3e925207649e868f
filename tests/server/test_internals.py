"""The names that the app takes from Streamlit though its documentation lacks them.

Any release may change these. If a test here fails after an upgrade, fix the function that it tries.
"""

from functools import partial

import pytest
import streamlit as st
from streamlit import config, net_util
from streamlit.testing.v1 import AppTest
from streamlit.web import cli

from dessandbox.server import internals, launcher
from tests.test_layout import GRAPH


@pytest.fixture
def options():
    """Streamlit's options are put back afterwards."""
    names = "server.allowedHosts", "server.xsrfCookieSameSite", "server.xsrfCookiePartitioned"
    before = {name: st.get_option(name) for name in names}
    yield
    for name, value in before.items():
        config.set_option(name, value)


def test_undocumented_names_are_imported_in_two_modules_only():
    documented = {"streamlit", "streamlit.delta_generator"}  # the second has the type of a container
    used = {module: {name for name in names if name.startswith("streamlit")} for module, names in GRAPH.items()}
    assert {module for module in used if used[module] - documented} == {internals.__name__, launcher.__name__}


def test_undocumented_get_external_ip_is_how_the_server_would_ask_for_its_address(monkeypatch):
    from streamlit.web.server.server_util import is_url_from_allowed_origins

    asked = []
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    monkeypatch.setattr(net_util, "get_external_ip", lambda: asked.append("an outside request"))
    assert not is_url_from_allowed_origins("http://foreign.invalid") and len(asked) == 1
    internals.stay_offline()
    assert not is_url_from_allowed_origins("http://foreign.invalid") and len(asked) == 1


@pytest.mark.parametrize(("name", "value"), [("xsrfCookieSameSite", "none"), ("xsrfCookiePartitioned", True)])
def test_undocumented_config_set_option_sets_a_servers_option(options, name, value):
    assert st.get_option(f"server.{name}") != value
    internals.set_server_option(name, value)
    assert st.get_option(f"server.{name}") == value


def test_undocumented_is_host_allowed_goes_by_the_allowed_hosts(options):
    internals.set_server_option("allowedHosts", ["localhost", "*.example.edu"])
    hosts = "localhost:8501", "des.example.edu", "rebound.invalid", "localhost@rebound.invalid", None
    assert [internals.is_host_allowed(host) for host in hosts] == [True, True, False, False, False]


def test_undocumented_is_history_navigation_of_get_script_run_ctx_tells_back_from_other_runs(monkeypatch):
    from streamlit.runtime.scriptrunner import RerunData

    def page():
        import streamlit as st

        from dessandbox.server.internals import is_history_navigation

        st.text(is_history_navigation())

    assert AppTest.from_function(page, default_timeout=60).run().text[0].value == "False"
    monkeypatch.setattr(
        "streamlit.testing.v1.local_script_runner.RerunData", partial(RerunData, is_history_navigation=True)
    )
    assert AppTest.from_function(page, default_timeout=60).run().text[0].value == "True"


def test_undocumented_memory_uploaded_file_manager_lets_go_of_an_upload():
    def page():
        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        from dessandbox.server.internals import forget_upload

        context = get_script_run_ctx()
        if file := st.file_uploader("File"):
            st.text(len(context.uploaded_file_mgr.get_files(context.session_id, [file.file_id])))
            forget_upload(file.file_id)
            st.text(len(context.uploaded_file_mgr.get_files(context.session_id, [file.file_id])))

    app = AppTest.from_function(page, default_timeout=60).run()
    app.file_uploader[0].set_value(("mine.csv", b"x", "text/csv")).run()
    assert [text.value for text in app.text] == ["1", "0"]


def test_undocumented_web_cli_main_takes_the_launchers_flags(monkeypatch):
    started = []
    monkeypatch.setattr(cli.main.commands["run"], "callback", lambda **given: started.append(given))
    with pytest.raises(SystemExit, match="0"):
        launcher.serve(8599, "127.0.0.1")
    [given] = started
    assert (given["target"], given["server_port"]) == (str(launcher.app_path()), 8599)
    assert (given["server_address"], given["browser_gatherUsageStats"]) == ("127.0.0.1", False)
