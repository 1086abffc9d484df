"""A text as words, layout and tokens, and the size of any part of it."""
