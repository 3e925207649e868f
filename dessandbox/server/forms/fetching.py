"""The button that downloads a data set which is not bundled."""

import streamlit as st

from dessandbox.data.fetch import fetch_dataset


def fetch(name: str) -> None:
    if st.button("Fetch it from its publisher", type="primary"):
        with st.spinner("Downloading"):
            fetch_dataset(name)
        st.rerun()
