"""Finishes a candidate for its file, and rejects it unless the edit is safe."""
