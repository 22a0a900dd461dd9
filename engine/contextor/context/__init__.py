"""Reads a file, possibly half written, with tree-sitter. Never imports or runs it."""
