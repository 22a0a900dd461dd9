"""The context model as a source of candidates, and as a judge of every source's."""
