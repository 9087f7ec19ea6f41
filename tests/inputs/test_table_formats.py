"""Workbooks, Stata, SPSS, Parquet and frames, written by other libraries, and public files as they were published."""

from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter
from support.helpers import SHARED_DATA, needs_shared_data

from socsim.errors import InputError
from socsim.inputs.tables import TableOptions, read_table

PEOPLE = [
    ["name", "zip", "share", "joined", "member"],
    ["Ann", "01067", 1 / 3, date(2024, 1, 2), True],
    ["Bo", "10115", 1.234, date(2024, 2, 1), False],
    ["Cy", "20095", "n/a", None, True],
]
NOT_PLAIN = ("destatis", "germany", "unemployment_bronx_raw")


def read(source, missing=None, columns=None, **keys):
    return read_table(source, "people", TableOptions(**keys), missing=missing, columns=columns)


def values(table):
    return table.frame.to_dict(as_series=False)


def missing_as(table):
    return {column["name"]: column["missing_as"] for column in table.report()["columns"]}


def workbook(path, hidden=(), **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            sheet.hide() if name in hidden else sheet.activate()
    return path


def test_a_sheet_is_read_between_its_titles_and_footnotes(tmp_path):
    rows = [[], [None, "Members"], [], *([None, *row] for row in PEOPLE), [], [None, "Source: the club"]]
    table = read(workbook(tmp_path / "named_wrongly.csv", ["Old"], Old=[["a", "b"], [1, 2]], People=rows))
    assert values(table) == {
        "name": ["Ann", "Bo", "Cy"],
        "zip": ["01067", "10115", "20095"],
        "share": [pytest.approx(1 / 3, rel=1e-14), 1.234, None],
        "joined": [date(2024, 1, 2), date(2024, 2, 1), None],
        "member": [True, False, True],
    }
    assert table.where(1) == "people, sheet 'People', row 6"


def test_another_sheet_can_be_named(tmp_path):
    path = workbook(tmp_path / "book.xlsx", Notes=[["Read me"], ["The data follow."]], People=PEOPLE, Blank=[])
    assert values(read(path, sheet="people")) == values(read(path, sheet=2))
    for keys, message in [({}, "'Notes', holds no table.*sheet: People"), ({"sheet": "Poeple"}, "mean 'People'")]:
        with pytest.raises(InputError, match=message) as caught:
            read(path, **keys)
        assert caught.value.place == ("sheet",)
    with pytest.raises(InputError, match="is empty"):
        read(path, sheet="Blank")


def test_a_cell_in_a_far_corner_is_refused_before_the_sheet_is_loaded(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "age")
        sheet.write("Z1000000", 1)
    with pytest.raises(InputError, match="spans 26,000,000 cells"):
        read(tmp_path / "book.xlsx")


def test_stata_labels_and_missing_codes(tmp_path):
    columns = {"age": [34, 89, "a", 51], "mood": [3, 1, 8, 9], "town": ["Bonn", "", "Ulm", "Ulm"]}
    labels = {"age": {89: "89 or older", "a": "refused"}, "mood": {1: "sad", 2: "so-so", 3: "glad", 8: "DK", 9: "?"}}
    path = tmp_path / "people.dta"
    pyreadstat.write_dta(pd.DataFrame(columns), path, variable_value_labels=labels, missing_user_values={"age": ["a"]})
    table = read(path, missing={"mood": ["dk", "9"]})
    assert values(table) == {
        "age": [34, 89, None, 51],
        "mood": ["glad", "sad", None, None],
        "town": ["Bonn", None, "Ulm", "Ulm"],
    }
    assert table.frame.schema["mood"] == pl.Enum(["sad", "glad"])
    assert missing_as(table) == {"age": {".a (refused)": 1}, "mood": {"8 (DK)": 1, "9": 1}, "town": {"": 1}}
    assert read(path, columns=[]).frame.shape == (4, 0)


def test_spss_labels_and_user_missing_values(tmp_path):
    columns = {"trust": [1, 4, 7, 98], "sex": ["f", "m", "x", "f"], "born": [date(1990, 5, 6)] * 4}
    labels = {"trust": {1: "none", 7: "full", 98: "unsure"}, "sex": {"f": "woman", "m": "man"}}
    ranges = {"trust": [{"lo": 97, "hi": 99}], "sex": ["x"]}
    path = tmp_path / "people.sav"
    pyreadstat.write_sav(pd.DataFrame(columns), path, variable_value_labels=labels, missing_ranges=ranges)
    table = read(path)
    assert values(table) == columns | {"trust": [1, 4, 7, None], "sex": ["woman", "man", None, "woman"]}
    assert missing_as(table)["trust"] == {"98 (unsure)": 1}


@pytest.mark.parametrize("suffix", ["parquet", "dta", "sav", "xlsx"])
def test_a_file_that_was_cut_off_is_refused(tmp_path, suffix):
    path, frame = tmp_path / f"people.{suffix}", pd.DataFrame({"age": range(2000), "income": 0.5})
    writers = {"parquet": pd.DataFrame.to_parquet, "dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav}
    writers.get(suffix, pd.DataFrame.to_excel)(frame, path)
    assert read(path).frame["age"].sum() == sum(range(2000))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match="again"):
        read(path)


def test_a_pandas_frame_keeps_its_index_and_its_order_of_categories():
    frame = pd.DataFrame(
        {
            "level": pd.Categorical(["high", None, "low"], ["low", "middle", "high"]),
            "band": pd.cut([1, 5, 5], [0, 3, 9]),
            "kids": [1.0, float("nan"), 2.0],
            "mixed": [1, "N", 3],
            "code": ["1", "2", None],
            "seen": pd.to_datetime(["2024-01-02 08:00", None, "2024-01-03 09:00"]).tz_localize("Europe/Paris"),
            7: pd.array([True, None, False]),
        },
        pd.Index([10, 20, 30], name="person"),
    )
    table = read(frame, missing={"mixed": ["N"]})
    assert values(table) == {
        "person": [10, 20, 30],
        "level": ["high", None, "low"],
        "band": ["(0, 3]", "(3, 9]", "(3, 9]"],
        "kids": [1, None, 2],
        "mixed": [1, None, 3],
        "code": ["1", "2", None],
        "seen": [datetime(2024, 1, 2, 8), None, datetime(2024, 1, 3, 9)],
        "7": [True, None, False],
    }
    assert table.frame.schema["level"] == pl.Enum(["low", "high"])
    assert table.where(2) == "people, row 3"


def test_a_polars_frame_and_its_parquet_file_give_the_same_few_types(tmp_path):
    frame = pl.DataFrame(
        {
            " Age ": pl.Series([34, -9], dtype=pl.Int8),
            "share": pl.Series([0.5, float("nan")], dtype=pl.Float32),
            "id": pl.Series([2**64 - 1, 1], dtype=pl.UInt64),
            "size": pl.Series(["small", "large"], dtype=pl.Enum(["small", "large"])),
            "town": pl.Series(["Ulm", "Bonn"], dtype=pl.Categorical),
            "friends": [[1], [2]],
        }
    )
    frame.write_parquet(tmp_path / "people.parquet")
    for source in (frame, frame.lazy(), tmp_path / "people.parquet"):
        table = read(source, missing={"age": ["-9"]}, columns=["age", "share", "id", "size", "town"])
        assert table.frame.rows() == [(34, 0.5, str(2**64 - 1), "small", "Ulm"), (None, None, "1", "large", "Bonn")]
        assert table.frame.dtypes[:2] == [pl.Int64, pl.Float64]
        assert table.frame.dtypes[3:] == [pl.Enum(["small", "large"]), pl.Enum(["Bonn", "Ulm"])]
        with pytest.raises(InputError, match=r"'friends' .* holds lists"):
            read(source)


def assert_agrees(table, reference):
    assert table.frame.shape == reference.shape
    for ours, (_, theirs) in zip(table.frame, reference.items(), strict=True):
        assert ours.is_null().to_list() == theirs.isna().tolist(), ours.name
        ours, theirs = ours.drop_nulls(), theirs.dropna()
        if ours.dtype == pl.Date:
            assert ours.to_list() == pd.to_datetime(theirs).dt.date.tolist()
        elif ours.dtype.is_numeric():
            assert np.allclose(ours.to_numpy(), theirs.to_numpy(float), rtol=1e-12, atol=1e-15), ours.name
        else:
            assert ours.to_list() == [text.strip() for text in theirs], ours.name


@needs_shared_data
def test_published_text_tables_agree_with_pandas():
    paths = [path for path in sorted(SHARED_DATA.glob("*/*")) if path.suffix in (".csv", ".txt")]
    assert len(paths) > 30
    for path in (path for path in paths if not path.name.startswith(NOT_PLAIN)):
        keys = {"sep": " ", "comment": "#"} if path.suffix == ".txt" else {}
        header = None if keys or path.name.startswith("contacts") else 0
        reference = pd.read_csv(path, header=header, keep_default_na=False, na_values=["", "."], **keys)
        assert_agrees(read(path), reference)


@needs_shared_data
def test_published_untidy_tables():
    path = SHARED_DATA / "formats/germany_household_sizes_semicolon.csv"
    assert_agrees(read(path), pd.read_csv(path, sep=";", decimal=","))
    path = SHARED_DATA / "formats/destatis_cpi_latin1_title_rows.csv"
    keys = {"sep": ";", "encoding": "latin-1", "header": None, "skiprows": 7, "nrows": 31 * 12}
    assert_agrees(prices := read(path), pd.read_csv(path, na_values=[".", "...", "-"], **keys))
    assert prices.headers[2] == "Consumer price index"
    raw = read(SHARED_DATA / "nyc/unemployment_bronx_raw.csv").frame.filter(pl.col("Month") != "Avg")
    tidy = pl.read_csv(SHARED_DATA / "nyc/unemployment_by_borough_monthly.csv").filter(borough="Bronx")
    assert sorted(raw.select("Labor Force", "Unemployment Rate (%)").rows()) == sorted(
        tidy.select("labor_force", "unemployment_rate_pct").rows()
    )
    census = read(SHARED_DATA / "surveys/acs_pums_2019_nyc_two_pumas.csv", missing={"*": ["N"]}).frame
    assert (census["PWGTP"].sum(), census.schema["PINCP"]) == (283_880, pl.Int64)


@needs_shared_data
def test_a_published_workbook():
    path = SHARED_DATA / "nyc/econ_2021acs5yr_cdta.xlsx"
    areas = read(path, columns=["Borough", "LFE"])
    assert (areas.frame.height, len(areas.headers)) == (71, 660)
    margins = pl.read_csv(SHARED_DATA / "nyc/acs2021_borough_marginals.csv")
    employed = read(path, columns=["CvEm16pl1E"]).frame.to_series().sum()
    assert employed == margins.filter(variable="CvEm16pl1")["count"].sum()
    dictionary = read(path, sheet="Dictionary")
    assert dictionary.headers[:2] == ["Variable", "Code"]
    assert dictionary.frame.row(-1)[:2] == ("5.00 and over", "Pv500pl")


@needs_shared_data
@pytest.mark.parametrize("name", ["gss2018_extract.dta", "gss_teaching_extract.sav"])
def test_published_surveys_agree_with_pyreadstat(name):
    path = SHARED_DATA / "surveys" / name
    reader = pyreadstat.read_dta if path.suffix == ".dta" else pyreadstat.read_sav
    table, (codes, _), (labelled, _) = read(path), reader(path), reader(path, apply_value_formats=True)
    assert (table.frame.schema["age"], table.frame["degree"].dtype.categories[1].lower()) == (pl.Int64, "high school")
    columns = {each.name: (codes if each.dtype.is_numeric() else labelled)[each.name] for each in table.frame}
    assert_agrees(table, pd.DataFrame(columns))
