"""One self-contained page to read labelled records in."""

UNCERTAIN_BELOW = 0.6
"""A sentence whose confidence is under this is marked as uncertain."""
