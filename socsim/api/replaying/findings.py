"""What a replay can find."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """A place at which a study or a package is not what it claims to be."""

    what: str
    run_id: int | None = None
    step: int | None = None
