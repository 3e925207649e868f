"""The menu's way to the first lesson."""

from dessandbox.server import shell

shell.open_start()
