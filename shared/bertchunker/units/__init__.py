"""Where a text may be cut, and what its layout says there."""
