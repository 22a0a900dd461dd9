"""What makes a trained network fast to serve. It knows nothing of comments or code."""
