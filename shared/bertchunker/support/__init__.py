"""Small tools that know nothing of text."""
