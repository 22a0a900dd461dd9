"""One order and one confidence for the candidates of every source."""
