"""Hashes of a run's metrics and state."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from socsim.engine.blocks import in_blocks
from socsim.engine.journal import Happening
from socsim.engine.labelled import Labelled, raw
from socsim.engine.network import Network
from socsim.engine.state import TEXT, GrowingTable
from socsim.engine.subgroups import Metric


def chain_metrics(so_far: bytes, metrics: Mapping[str, Metric]) -> bytes:
    """Fold one step's metrics into the hash of the steps before it."""
    values = np.concatenate([np.empty(0), *(metric.values for metric in metrics.values())])
    values[np.isnan(values)] = np.nan  # Processors differ in the sign that they give to 0 / 0.
    names = [(name, *metric.strata) for name, metric in metrics.items()]
    return hashlib.sha256(so_far + repr(names).encode() + values.tobytes()).digest()


def chain_events(so_far: bytes, events: Sequence[Happening]) -> bytes:
    """Fold in what was said and done in a step."""
    return hashlib.sha256(so_far + json.dumps(events).encode()).digest() if events else so_far


def digest_of(metrics: bytes, state: Mapping[str, Any], networks: Mapping[str, Network]) -> str:
    """Hash the metrics with all declared state. Parameters and words are left out: only their effects count."""
    digest = hashlib.sha256(metrics)
    # The case of a file's headers makes no other run.
    named = sorted(((name.lower(), value) for name, value in state.items()), key=lambda pair: pair[0])
    for name, value in [*named, *sorted(networks.items())]:
        for array in _arrays_in(value):
            digest.update(repr((name, array.dtype.name, len(array))).encode())
            digest.update(b"".join(in_blocks(_hash_block, len(array), array)))
    return digest.hexdigest()


def _arrays_in(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, np.ndarray | Labelled):
        yield raw(value)
    elif isinstance(value, GrowingTable):
        yield from (value[name] for name in value.fields)
    elif isinstance(value, Network):
        yield from (each for each in (value.starts, value.neighbours, value.weights) if each is not None)
    elif isinstance(value, int | float):
        yield np.array([value])


def _hash_block(start: int, stop: int, array: np.ndarray) -> bytes:
    if array.dtype == TEXT:
        return hashlib.sha256(json.dumps(array[start:stop].tolist()).encode()).digest()
    return hashlib.sha256(np.ascontiguousarray(array[start:stop]).data).digest()
