"""A screen outside the app: as a saved page, in a notebook, or as a picture."""
