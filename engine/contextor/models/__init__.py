"""Networks and their search: tensors in, tensors out. Nothing here knows of files or comments."""
