"""Python's grammar, and syntax trees as sequences of actions in either order. Imports no torch."""
