"""The toy example: four losses, four selections."""

from dessandbox.server import shell

shell.show_page()
