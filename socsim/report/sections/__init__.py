"""Each module makes one section of a report from a `Record`."""
