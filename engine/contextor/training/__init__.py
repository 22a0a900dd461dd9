"""Trains a generator. Never imported while serving."""
