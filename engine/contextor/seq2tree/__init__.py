"""The tree generator: a BERT encoder, two synchronous decoders and bidirectional beam search."""
