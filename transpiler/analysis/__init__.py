"""Facts about a kernel that passes rely on. Nothing here changes the IR."""
