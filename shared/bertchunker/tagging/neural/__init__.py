"""The methods that need torch. Each module's `rescore` adds its evidence to the rake scores."""
