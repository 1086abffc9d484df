"""Loading, running, exporting and training networks, whatever their task."""
