"""Fuzzes the parsers. `test_fuzz.py` makes a short seeded run, and `__main__.py` a long one."""
