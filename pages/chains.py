"""Inside PCC-DES."""

from dessandbox.server import shell

shell.show_page()
