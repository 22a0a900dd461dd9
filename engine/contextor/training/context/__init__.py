"""Go on training the context model, or adapt it to one project."""
