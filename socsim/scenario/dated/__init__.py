"""Finds the dates, the periods and the figures of a series in a table."""
