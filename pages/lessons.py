"""Guided walks, and the words they use."""

from dessandbox.lessons import index
from dessandbox.server import shell

shell.show_page(index.fill)
