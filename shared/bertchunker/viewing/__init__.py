"""A document's chunks for the eye. Its text is always shown as text."""
