"""The least that a Streamlit page can do. The other scripts time against it.

It has a slider and some charts, or with `?fragment=1` a component in a fragment that echoes a number.
"""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

ECHO = """
export default ({ data, setTriggerValue }) => {
  window.ask = (number) => setTriggerValue("asked", number);
  window.echoed = data.number;
};
"""


@st.fragment
def echo() -> None:
    def asked() -> None:
        st.session_state.number = st.session_state["echo"]["asked"]

    component = st.components.v2.component("echo", js=ECHO)
    component(data={"number": st.session_state.get("number", 0)}, key="echo", on_asked_change=asked)


if "fragment" in st.query_params:
    echo()
else:
    k = st.slider("k", 1, 100, 7, key="set-k")
    for index in range(int(st.query_params.get("charts", 2))):
        x, y = np.random.default_rng([k, index]).random((2, 200))
        st.plotly_chart(go.Figure(go.Scatter(x=x, y=y, mode="markers")), key=f"chart-{index}")
