"""The command `sweep`."""


def sweep() -> None:
    """Not built yet."""
    raise NotImplementedError
