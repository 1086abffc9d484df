"""From a document and its scores to its chunks."""
