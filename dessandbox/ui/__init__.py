"""What the pages share. With the pages and the launcher, this is the only code that knows Streamlit."""
