"""The methods that need torch. Each imports it only when its `rescore` is called."""
