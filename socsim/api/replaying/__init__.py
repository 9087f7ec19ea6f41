"""Checks a stored run, a study or a replication package, by working it out again from its own answers."""
