"""Files and pages as text, and corpora for training."""
