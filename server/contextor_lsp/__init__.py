"""The language server and the `contextor` command."""

__version__ = "0.5.0"
