"""The members: how good each is, where, and how alike they are."""

from dessandbox.server import shell

shell.show_page()
