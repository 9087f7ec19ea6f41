"""How many opinions stand behind each subgroup. A million copies of 2,000 respondents are still 2,000."""

import numpy as np
import polars as pl

from socsim.engine.grouping import tally
from socsim.engine.microdata.sample import SOURCE_ROW
from socsim.engine.people import People
from socsim.engine.subgroups import Subgroups


def subgroup_sizes(people: People, subgroups: Subgroups, is_from_table: bool) -> pl.DataFrame:
    """For each stratum its people, the rows that they were copied from, and Kish's effective sample size."""
    groups = np.zeros(people.size, np.uint8) if subgroups.codes is None else subgroups.codes
    heads = subgroups.add_up(tally(groups, subgroups.count)[0]).astype(np.int64)
    sizes = pl.DataFrame({"stratum": subgroups.strata, "people": heads})
    if not is_from_table or SOURCE_ROW not in people:
        rows = pl.col("people") if is_from_table else pl.lit(None, pl.Int64)
        return sizes.with_columns(source_rows=rows, effective_size=rows.cast(pl.Float64))
    copies = pl.DataFrame({"group": groups, "row": people[SOURCE_ROW]}).group_by("group", "row").len()
    within = pl.concat(
        copies.with_columns(pl.col("len").cast(pl.Int64), number=strata[copies["group"].to_numpy()])
        .group_by("number", "row")
        .agg(pl.col("len").sum())
        .group_by("number")
        .agg(source_rows=pl.len().cast(pl.Int64), effective_size=pl.col("len").sum() ** 2 / (pl.col("len") ** 2).sum())
        for strata in subgroups.stratum_of
    )
    numbered = sizes.with_columns(number=np.arange(sizes.height))
    return numbered.join(within, "number", how="left", maintain_order="left").drop("number").fill_null(0)
