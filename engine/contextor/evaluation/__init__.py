"""Measures a model. Never imported while serving."""
