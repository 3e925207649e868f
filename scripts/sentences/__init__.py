"""Makes the data set `sentences`. See __main__.py."""
