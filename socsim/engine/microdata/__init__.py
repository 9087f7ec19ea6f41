"""From the rows of a survey or a census table to people."""
