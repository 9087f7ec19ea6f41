"""Studies are ordinary runs: each kind lists some for one executor, and works its results out of their tables."""
