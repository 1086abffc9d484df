"""Keywords of a chunk, and context from around it."""
