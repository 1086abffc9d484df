"""Models that give each place in a text the logit that a new topic starts there."""
