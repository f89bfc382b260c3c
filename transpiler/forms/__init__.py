"""The ways to carry out a kernel's `Sync` instructions. Each rewrites a copy of it."""
