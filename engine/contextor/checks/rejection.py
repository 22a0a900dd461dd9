"""How a check turns a candidate down."""


class Rejected(Exception):
    """The candidate is dropped. The message says why, for the log."""
