"""The least that a Streamlit page with a slider and some charts can do. The other scripts time against it."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

k = st.slider("k", 1, 100, 7, key="set-k")
for index in range(int(st.query_params.get("charts", 2))):
    x, y = np.random.default_rng([k, index]).random((2, 200))
    st.plotly_chart(go.Figure(go.Scatter(x=x, y=y, mode="markers")), key=f"chart-{index}")
