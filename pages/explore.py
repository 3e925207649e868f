"""Who is selected for one instance, how they vote, and why."""

from dessandbox.server import shell

shell.show_page()
