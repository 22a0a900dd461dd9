"""Causal language models: the context model, and what it shares with a downloaded one."""
