"""Distant diversity, with sliders for w and k."""

from dessandbox.server import shell

shell.show_page()
