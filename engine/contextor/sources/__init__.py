"""Each proposes candidates, and knows nothing of the others."""
