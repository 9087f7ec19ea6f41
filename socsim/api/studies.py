"""A stored study."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from socsim.api.display.page import Page, Section
from socsim.api.display.runs import spending
from socsim.api.results import Run
from socsim.errors import InputError
from socsim.store.connection import quoted
from socsim.store.facts import study_facts, tables_in
from socsim.store.reader import kept_open, query

LONG_COLUMNS = "scenario, figure, description, llm, llm_total, timing, command, input_set"


class Study:
    """A study in its file. Everything is read when asked for, so this also follows a study that is still going."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().absolute()

    def sql(self, sql: str, parameters: Sequence[Any] = ()) -> pl.DataFrame:
        """Query the file. Each `?` in the query stands for one of the parameters."""
        return query(self.path, sql, parameters)

    @property
    def status(self) -> str:
        """`complete`, `incomplete` where some runs failed, or as for a run that has not ended."""
        return self._facts()["status"]

    @property
    def runs(self) -> pl.DataFrame:
        """A row for each run, with its arm, seed, varied keys, status and digest."""
        return self.sql(f"SELECT * EXCLUDE ({LONG_COLUMNS}) FROM runs ORDER BY run_id")

    @property
    def metrics(self) -> pl.DataFrame:
        """Every run, metric, step and stratum."""
        return self.sql("SELECT * FROM metrics ORDER BY run_id, rowid")

    @property
    def outcomes(self) -> pl.DataFrame:
        """Each run's value of each outcome, for every stratum."""
        return self._results("outcomes")

    def run(self, run_id: int) -> Run:
        """One of the runs."""
        return Run(self.path, run_id)

    def summary(self) -> dict[str, Any]:
        """What the study's command prints with --json."""
        with kept_open(self.path):
            facts, runs = self._facts(), self._count_runs()
            findings = self._findings() if facts["status"] in ("complete", "incomplete") else {}
        summary = {key: facts[key] for key in ("kind", "name", "status", "hash", "llm", "llm_total", "seconds")}
        return summary | {"runs": runs} | findings | {"warnings": facts["warnings"] or [], "file": str(self.path)}

    def export(
        self,
        out: str | Path | None = None,
        *,
        format: str = "csv",
        tables: str | Sequence[str] | None = None,
        package: str | Path | None = None,
        world: str | Path | type | None = None,
        data: str | Path | None = None,
        without_data: bool = False,
    ) -> list[Path]:
        """Write a file for each table, or a replication package, as `Run.export` does. People belong to one `run`."""
        from socsim.api.exporting import export

        packing = {"package": package, "world": world, "data": data, "without_data": without_data}
        return export(self, out, format, tables, None, packing)

    def report(self, out: str | Path | None = None) -> Path:
        """Write the report, as one HTML file, and return its path. By default it is beside the study's file."""
        from socsim.api.reporting import write_report

        return write_report(self.path, None, out)

    def _findings(self) -> dict[str, Any]:
        """A kind's own part of the summary."""
        return {}

    def _sections(self) -> list[Section]:
        """A kind's own part of the page."""
        return []

    def _results(self, table: str) -> pl.DataFrame:
        with kept_open(self.path):
            if table not in tables_in(self.path):
                raise InputError(f"{self.path} has no {table} yet. If the study has stopped, use `socsim resume`.")
            return self.sql(f"SELECT * FROM {quoted(table)} ORDER BY rowid")

    def _count_runs(self) -> dict[str, int]:
        counts = dict(self.sql("SELECT status, count(*) FROM runs GROUP BY status").iter_rows())
        return {status: counts.get(status, 0) for status in ("complete", "failed", "waiting")}

    def _facts(self) -> dict[str, Any]:
        return study_facts(self.path)

    def _page(self) -> Page:
        facts, runs = self._facts(), self._count_runs()
        models = self.sql("SELECT DISTINCT model FROM decisions WHERE model NOTNULL ORDER BY 1")["model"].to_list()
        took = f" in {facts['seconds']:,.1f} s" if facts["seconds"] else ""
        return Page(
            f"{facts['name']}: {facts['kind']}",
            [
                f"{facts['status'].capitalize()}: {runs['complete']:,} of {sum(runs.values()):,} runs{took}.",
                spending(models, facts["llm_total"]),
                f"Study hash {facts['hash']}.",
            ],
            [*filter(None, [facts["error"]]), *(facts["warnings"] or ())],
            self._sections() if facts["status"] in ("complete", "incomplete") else [],
        )

    def _repr_html_(self) -> str:
        return self._page().html()

    def __repr__(self) -> str:
        facts = self._facts()
        return f"<Study {facts['name']}, {facts['kind']}: {facts['status']}, in {self.path}>"
