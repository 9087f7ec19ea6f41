"""The command `report`."""


def report() -> None:
    """Not built yet."""
    raise NotImplementedError
