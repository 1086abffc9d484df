"""What the adapters, Ray and the command line share."""
