"""The project's own idioms, and the training examples made from them."""
