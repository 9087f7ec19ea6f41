"""What tests of calibration need."""

import datetime as dt
from pathlib import Path

import polars as pl

import socsim

CLINIC = Path(__file__).with_name("clinic.py")
START = dt.date(2021, 1, 4)


def calibrate(scenario, **options):
    return socsim.calibrate(scenario, **{"workers": 1, "progress": False} | options)


def expected_course(rate=0.1, growth=0.005, reporting=lambda step: 0.5, people=1_000_000, steps=20):
    """The clinic's means, day by day, worked out without socsim."""
    days = range(1, steps + 1)
    ill = [rate + growth * day for day in days]
    reports = [people * share * reporting(day) for day, share in zip(days, ill, strict=True)]
    return pl.DataFrame({"day": [START + dt.timedelta(day) for day in days], "ill": ill, "reports": reports})


def observed(metric, data, **keys):
    return {"metric": metric, "from": data, "date": "day", "value": metric} | keys


def clinic(data=None, **calibration):
    """A quick scenario, with some keys of its `calibration` replaced."""
    series = {"ill": observed("ill", expected_course() if data is None else data)}
    block = {"fit": {"params.rate": [0.01, 0.4]}, "observed": series, "hold_out": 15, "agents": 5_000, "runs": 40}
    return {
        "world": f"{CLINIC}:Clinic",
        "steps": 20,
        "calendar": {"start": str(START)},
        "population": {"size": 20_000},
        "params": {"rate": 0.3, "growth": 0.005},
        "calibration": block | calibration,
    }
