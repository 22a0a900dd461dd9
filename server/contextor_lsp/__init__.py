"""The language server and the `contextor` command."""
