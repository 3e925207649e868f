"""Errors and warnings about the user's input."""

import sys
import warnings


class UserError(ValueError):
    """A setting, model or file cannot be used as given. The message names the cause.

    The app shows this message, and the commands exit with status 2. Any other exception is a fault of the program.
    """


class ReadingWarning(UserWarning):
    """Columns or rows of a table were left out, or its rows were grouped. The message says how to undo that."""


class LoneMemberWarning(UserWarning):
    """A method was fitted on a pool of one member, so it has nothing to select."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """A warning that points at the user's own line, wherever in the package it is raised."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("dessandbox."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
