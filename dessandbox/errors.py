"""The error for what a user can mend."""


class UserError(ValueError):
    """A setting, model or file cannot be used as given. The message names the cause.

    The app shows this message, and the commands exit with status 2. Any other exception is a fault of the program.
    """
