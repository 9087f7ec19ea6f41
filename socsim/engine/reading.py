"""The `read` block, which settles what a table's file leaves open."""

from socsim.engine.params import Settings
from socsim.inputs.tables import TableOptions


class Reading(Settings):
    """Each key is found from the file where it is left out."""

    separator: str | None = None

    def options(self) -> TableOptions:
        """As the reader takes them."""
        return TableOptions(**dict(self))
