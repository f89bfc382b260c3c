"""The `cocl-compile` and `cocl` commands."""
