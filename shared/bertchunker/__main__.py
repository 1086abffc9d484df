"""`python -m bertchunker`."""

import sys

from bertchunker.cli import main

if __name__ == "__main__":
    sys.exit(main())
