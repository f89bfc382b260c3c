"""What cocl supports: `cocl scan` and docs/support.md, both from the headers."""
