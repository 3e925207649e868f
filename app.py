"""The app. Start it with `dessandbox` or `streamlit run app.py`."""

import streamlit as st

from dessandbox.server import application, shell


def main() -> None:
    shell.navigate()  # Streamlit looks for .streamlit/ beside the file that this is defined in


app = st.App(main, **application.prepare())
