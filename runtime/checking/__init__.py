"""The runtime's part in `cocl check`."""
