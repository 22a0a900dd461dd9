"""An optional pretrained language model, held to Python by a token-level grammar."""
