"""The project's statements, and which of them bear on a comment."""
