"""The calls that libcocl repeats without entering Python. `shim/shortcuts/` is the other side."""
