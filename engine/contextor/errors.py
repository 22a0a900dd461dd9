"""The one exception that front ends show to the user as it is."""


class ContextorError(Exception):
    """Something the user can put right. The message is one line and names the cause."""
