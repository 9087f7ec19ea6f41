"""A journal's replication package: a folder from which a stranger can check a run or a study, and repeat it."""
