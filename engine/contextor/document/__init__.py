"""The file around a comment, as a model is shown it."""
