"""Turns a comment in a Python file into code. Knows nothing of LSP."""
