"""Makes epidemics with known values, fits them on a tenth of the people with other seeds, and prints what comes back.

python benchmarks/recovery.py [--repeats N] [--runs N]
"""

import argparse
import tempfile
from pathlib import Path

import socsim

TRUTH = {"r0": 2.2, "detection": 0.3, "precautions": 0.4}
SCENARIO = {
    "world": "epidemic",
    "steps": 60,
    "population": {"size": 200_000},
    "network": {"kind": "random", "degree": 10},
    "params": {"initially_infectious": 0.01, "quarantine_share": 0, "r0": 3.5, "detection": 0.8},
    "record": {"trajectories": False},
}
FIT = {"params.r0": [1.2, 4], "params.detection": [0.05, 1], "params.precautions": {"low": 0, "high": 0.8, "at": [15]}}


def recover(seed: int, runs: int, folder: Path) -> list[dict[str, float]]:
    """The ensemble, fitted to reported cases alone."""
    known = {"params.r0": TRUTH["r0"], "params.detection": TRUTH["detection"]}
    known["timeline.order"] = {"at": 15, "set": {"precautions": TRUTH["precautions"]}}
    made = socsim.run(SCENARIO, seed=1_000 * seed, set=known, out=folder / f"truth-{seed}.duckdb", progress=False)
    cases = made.metrics.filter(metric="reported_cases").select("step", "value")
    series = {"metric": "reported_cases", "from": cases, "date": "step", "value": "value", "every": 3, "take": "sum"}
    block = {"fit": FIT, "observed": {"cases": series}, "agents": 20_000, "runs": runs}
    out = folder / f"fit-{seed}.duckdb"
    study = socsim.calibrate(SCENARIO | {"calibration": block}, seed=20 * seed, out=out, progress=False)
    return study.summary()["ensemble"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--runs", type=int, default=120)
    arguments = parser.parse_args()
    print("truth:", TRUTH)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(1, arguments.repeats + 1):
            columns = zip(*(member.values() for member in recover(seed, arguments.runs, Path(folder))), strict=True)
            found = [f"{name} {own[0]} ({min(own)} to {max(own)})" for name, own in zip(TRUTH, columns, strict=True)]
            print(", ".join(found), flush=True)


if __name__ == "__main__":
    main()
