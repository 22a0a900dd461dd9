"""The recipes as a source of candidates: find the nearest, and fill their slots."""
