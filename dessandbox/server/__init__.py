"""The app: its routes, its visitors and their files, the memory budget, and Streamlit's widgets."""
