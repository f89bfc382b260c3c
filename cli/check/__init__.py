"""`cocl check`: finds bad accesses, races, leaks and failed calls in a running program."""
