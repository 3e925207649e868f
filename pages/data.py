"""The rows, with the forms that bring more to the server."""

import streamlit as st

from dessandbox.data.fetch import fetch_dataset
from dessandbox.server import shell
from dessandbox.server.forms import upload


def fetch(name: str) -> None:
    if st.button("Fetch it from its publisher", type="primary"):
        with st.spinner("Downloading"):
            fetch_dataset(name)
        st.rerun()


shell.show_page(upload=upload.draw, fetch=fetch)
