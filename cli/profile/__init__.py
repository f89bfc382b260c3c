"""`cocl profile`: where a program's time goes."""
