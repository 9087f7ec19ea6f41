"""Turns the ids at the ends of edges into positions among the nodes, which are in order of id."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from socsim.errors import InputError
from socsim.inputs.tables.cells import quoted
from socsim.inputs.tables.missing import USUAL

Ends = tuple[pl.Series, pl.Series]
Where = Callable[[int], str]

DIGITS = r"0|[1-9][0-9]{0,17}|[1-9][0-9]{0,2}([,'\u2019\s][0-9]{3}){1,5}"
WHOLE_NUMBER = rf"^-?(({DIGITS})(\.(00?|0000+))?|[0-9](\.[0-9]+)?[eE]\+(0[0-9]|1[0-4]))$"
"""As spreadsheets, pandas, NumPy and R write ids: 7, 7.0, 7,000 or 7e+05, but not 007."""
MOSTLY = 0.8
SPARSEST = 16
"""Whole numbers that span up to this many for each edge are looked up in an array, which is quicker than hashing."""


def nodes_of_edges(ends: Ends) -> tuple[pl.DataFrame, Ends]:
    """For a file that lists only edges."""
    are_numbers = all(end.dtype == pl.Int64 for end in ends)
    both = pl.concat(ends if are_numbers else [end.cast(pl.String) for end in ends])
    least, most = both.min() if are_numbers else None, both.max() if are_numbers else None
    if isinstance(least, int) and isinstance(most, int) and most - least <= SPARSEST * len(ends[0]):
        return _number_by_look_up(ends, least, most)
    (written, indices), edges = _numbered(both.alias("id")), len(ends[0])
    source, target = indices[:edges], indices[edges:]
    if not are_numbers and (numbers := _as_numbers(written)) is not None:  # So that 7 and 7.0 are one node.
        return nodes_of_edges((numbers.gather(source), numbers.gather(target)))
    return in_order(written.to_frame(), (source, target))


def positions_among(nodes: pl.Series, ends: Ends, where: Where) -> Ends:
    """For a file that lists its nodes too."""
    places = nodes.to_frame("id").with_row_index("place")

    def positions(end: pl.Series) -> pl.Series:
        found = end.cast(nodes.dtype).to_frame("id").join(places, "id", how="left", maintain_order="left")["place"]
        for edge in found.is_null().arg_true().head(1):
            raise InputError(f"{where(edge)}: no node has the id '{end[edge]}'. Add the node, or remove the edge.")
        return found

    return positions(ends[0]), positions(ends[1])


def in_order(nodes: pl.DataFrame, positions: Ends) -> tuple[pl.DataFrame, Ends]:
    """So that one network gives one run, whatever its format and the order of its lines."""
    numbers = _as_numbers(nodes["id"]) if nodes["id"].dtype == pl.String else None
    if numbers is not None and numbers.n_unique() == len(numbers):
        nodes = nodes.with_columns(id=numbers)
    text = pl.col("id")  # So that n2 comes before n10.
    by = (
        [text.str.strip_chars_end("0123456789"), text.str.len_bytes(), text] if nodes["id"].dtype == pl.String else text
    )
    order = nodes.select(pl.arg_sort_by(by)).to_series()
    place = pl.zeros(len(order), pl.UInt32, eager=True).scatter(order, pl.arange(len(order), eager=True))
    return nodes[order], (place.gather(positions[0]), place.gather(positions[1]))


def _numbered(ids: pl.Series, seed: int = 0) -> tuple[pl.Series, pl.Series]:
    """The distinct ids, and each one's position among them. Matching hashes takes half as long as matching texts."""
    if ids.dtype == pl.Int64:
        encoded = ids.rechunk().to_arrow().dictionary_encode()
        return pl.Series("id", encoded.dictionary), pl.Series(encoded.indices)
    hashes = ids.hash(seed)
    ordered = np.sort(hashes.to_numpy())
    known = pl.LazyFrame({"id": ordered[np.append(True, ordered[1:] != ordered[:-1])]}).with_row_index()
    matched = hashes.to_frame().lazy().join(known, "id", maintain_order="left").select("index")
    positions = matched.collect(engine="streaming").to_series()
    example: np.ndarray = np.empty(positions.to_numpy().max() + 1, np.uint32)
    example[positions.to_numpy()] = np.arange(len(ids), dtype=np.uint32)
    distinct = ids.gather(example)
    return (distinct, positions) if distinct.gather(positions).equals(ids) else _numbered(ids, seed + 1)


def _as_numbers(ids: pl.Series) -> pl.Series | None:
    """If every one of some texts is a whole number."""
    if not all(some.str.normalize("NFKC").str.contains(WHOLE_NUMBER).all() for some in (ids.head(100), ids)):
        return None
    bare = ids.str.normalize("NFKC").str.replace(r"\.0+$", "").str.replace_all(r"[,'\u2019\s]", "")
    floats = bare.cast(pl.Float64)  # Exact only for those with an exponent, which have at most 15 digits.
    return bare.cast(pl.Int64, strict=False).fill_null(floats.cast(pl.Int64)) if (floats % 1 == 0).all() else None


def doubts_about(ids: pl.Series) -> Iterator[str]:
    """Ids that are taken as they stand, and may be slips."""
    if ids.dtype != pl.String:
        return
    bare = ids.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_chars_end(".")
    if (has_twin := bare.is_duplicated()).any():
        twins = ids.filter(bare == bare.filter(has_twin)[0])
        yield f"The ids {quoted(twins)} are nearly the same, and are different nodes."
    words = ids.filter(~ids.str.contains(r"^\d+$"))
    if 0 < len(words) < len(ids) and ids.str.contains(r"^\d").sum() >= MOSTLY * len(ids):
        yield f"Some ids are whole numbers and some are not ({quoted(words.head(10))}), so all are taken as text."
    elif len(missing := ids.filter(ids.is_in(list(USUAL)))):
        yield f"These are taken as ids, and not as missing: {quoted(missing)}."


def require_present(end: pl.Series, where: Where) -> pl.Series:
    """The ids at one end of every edge, as whole numbers or text."""
    if end.dtype.is_float():
        end = end.fill_nan(None)
    if end.dtype.is_integer() or (end.dtype.is_float() and ((end % 1 == 0) & (end.abs() < 2**53)).all()):
        end = end.cast(pl.Int64 if end.dtype != pl.UInt64 else pl.String)
    else:
        end = end.cast(pl.String)
    is_missing = end.is_null() | (end == "") if end.dtype == pl.String else end.is_null()
    for edge in is_missing.arg_true().head(1):
        raise InputError(f"{where(edge)}: one end of this edge is missing. Add it, or remove the edge.")
    return end


def _number_by_look_up(ends: Ends, least: int, most: int) -> tuple[pl.DataFrame, Ends]:
    source, target = ((end - least if least else end).to_numpy() for end in ends)
    is_node = np.zeros(most - least + 1, bool)
    is_node[source] = is_node[target] = True
    if not is_node.all():
        place = np.cumsum(is_node, dtype=np.uint32) - np.uint32(1)
        source, target = place.take(source), place.take(target)
    source, target = source.astype(np.uint32, copy=False), target.astype(np.uint32, copy=False)
    return pl.DataFrame({"id": np.flatnonzero(is_node) + least}), (pl.Series(source), pl.Series(target))
