"""Text tables as people save them: each gives the clean file's result, or an error that names the cause."""

import csv
import gzip
import io
import zipfile
from datetime import date, datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from socsim.engine.reading import Reading
from socsim.errors import InputError
from socsim.inputs.tables import limits, read_table

CLEAN = "name,zip,age,income\nZoë Berg,01067,34,1250.5\nOmar Said,10115,51,980\nLi Wei,20095,27,31000.25\n"
HEADER, *ROWS = CLEAN.splitlines()
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
RUSSIAN = "Юлия"
EXPECTED = {
    "name": ["Zoë Berg", "Omar Said", "Li Wei"],
    "zip": ["01067", "10115", "20095"],
    "age": [34, 51, 27],
    "income": [1250.5, 980.0, 31000.25],
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "people.csv"

    def from_content(content, missing=None, columns=None, ids=lambda _: (), **keys):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, path.name, Reading.read(keys).options(), missing=missing, columns=columns, ids=ids)

    return from_content


def values(table):
    return table.frame.to_dict(as_series=False)


def notes(table):
    return " ".join(table.report()["notes"])


def zipped(**files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packing:
        for name, text in files.items():
            packing.writestr(zipfile.ZipInfo(name), text)  # With no time, which would be in a test's name.
    return archive.getvalue()


def column_of(cells, separator=","):
    rows = (f'{number}{separator}"{cell}"' for number, cell in enumerate(cells, 1))
    return "\n".join([f"row{separator}x", *rows])


SAME_AS_CLEAN = {
    "clean": CLEAN,
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "accents as macOS saves them": CLEAN.replace("ë", "e\u0308"),
    "Windows line ends": CLEAN.replace("\n", "\r\n") + "\x1a",
    "old Mac line ends": CLEAN.replace("\n", "\r").rstrip(),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "zip": zipped(people=CLEAN),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1250", "1.250").replace("31000", "31.000"),
    "thousands spaces": GERMAN.replace("1250", "1\u00a0250").replace("31000", "31 000"),
    "thousands apostrophes": CLEAN.replace("1250", "1'250").replace("31000", "31\u2019000"),
    "thousands commas and dollars": CLEAN.replace("1250.5", '"$1,250.50"').replace("31000.25", '"$31,000.25"'),
    "sep line": "sep=;\n" + GERMAN,
    "comments": f'# Made with "care\n#\n{HEADER}\n{ROWS[0]}\n# checked\n{ROWS[1]}\n{ROWS[2]}\n',
    "header as a comment": "# " + CLEAN,
    "titles": "Survey of adults, 2024\nAll regions\n\n" + CLEAN,
    "padded titles": "Survey;;;\n;;;\n" + GERMAN,
    "titles with commas above semicolons": "Adults, 2024\nGermany, months\nPersons, weighted\n" + GERMAN,
    "a title wider than the table": "Survey, wave 2, adults, all regions, 2024\n" + CLEAN,
    "details of the export": "Exported,2024-05-01,by Ann,\nWave,2,,\n\n" + CLEAN,
    "groups above the header": "Person,,Figures,\n" + CLEAN,
    "units": "\n".join([HEADER, ",,years,EUR", *ROWS]),
    "wording of the questions": "\n".join([HEADER, "Your name?,Your zip?,How old?,What income?", *ROWS]),
    "underlined header": "\n".join([HEADER, "----,---,---,------", *ROWS]),
    "footnotes": CLEAN + "\n* Rounded,,,\nSource: Census, 2020\n",
    "total": CLEAN + "Total,,112,33230.75\n",
    "empty rows": f"\n{HEADER}\n\n{ROWS[0]}\n,,,\n  \n{ROWS[1]}\n{ROWS[2]}\n,,,\n\n",
    "header repeated by joining files": "\n".join([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "a separator after each row but the header": HEADER + "\n" + ",\n".join(ROWS) + ",\n",
    "stray spaces": CLEAN.replace(",", " , "),
    "spaces around quotes": CLEAN.replace("Zoë Berg,01067", '"Zoë Berg" , "01067"'),
    "aligned by spaces": ' name  zip\tage income\n"Zoë Berg"  01067 34   1250.5 \n"Omar Said" 10115 51 980\n'
    '"Li Wei"    20095 27 31000.25',
    "whole numbers with a point": CLEAN.replace(",34,", ",34.0,"),
}


@pytest.mark.parametrize("content", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_a_file_reads_like_the_clean_one(read, content):
    table = read(content)
    assert values(table) == EXPECTED
    assert table.frame.schema["age"] == pl.Int64
    assert values(read(content, columns=["AGE", "unknown"])) == {"age": EXPECTED["age"]}


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("titles", "Skipped lines 1 to 2 above the table, starting with 'Survey of adults 2024'"),
        ("footnotes", "Skipped lines 6 to 7 beneath the table, starting with '* Rounded'"),
        ("total", "Skipped line 5, a total"),
        ("units", "Skipped line 2, which describes the columns ('years', 'EUR')"),
        ("comments", "Skipped line 5, which is a comment"),
        ("empty rows", "Skipped line 3, which is empty, and 2 more"),
        ("Windows-1252", "Read as Windows-1252"),
    ],
)
def test_whatever_is_skipped_or_guessed_is_noted(read, name, note):
    assert note in notes(read(SAME_AS_CLEAN[name]))


def test_rows_are_placed_by_their_line_in_the_file(read):
    table = read('Title\n\nid,answer\n1,"two\n# lines"\n\n2,5" nails\n3,"said ""no"", twice"\n')
    assert values(table)["answer"] == ["two\n# lines", '5" nails', 'said "no", twice']
    assert [table.where(row) for row in range(3)] == [f"people.csv, line {line}" for line in (4, 7, 8)]


def test_the_end_of_a_long_file_is_checked_too(read):
    rows = "".join(f'{number},"a\nb",1.5\n' for number in range(3000))
    assert read(f"id,text,x\n{rows}Total,,4500\n\nSource: us\n").frame.height == 3000
    assert values(read(f"id,text,x\n{rows}007,c,N/A\n"))["id"][-2:] == ["2999", "007"]
    with pytest.raises(InputError, match="line 6002: found 4 fields"):
        read(f"id,text,x\n{rows}1,a,b,2\n2,a\n{rows}", columns=["id"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "Ann,123", "line 5: found 2 fields where the header has 4. The file may be cut off"),
        (CLEAN + "Ann Lee", "line 5: found 1 field where the header has 4. The file may be cut off"),
        (CLEAN.replace("Omar Said", "Said, Omar"), "line 3: found 5 fields where the header has 4. Put quotes"),
        ("name,age,note\nAnn,3,\nLee, Bo,4,\nCy,5,\n", "line 3: found 4 fields"),
        ("id,income\n1,52,5\n2,40,1\n", "line 2: found 3 fields where the header has 2"),
        ("1 2\n3\n4 5\n6 7\n", "line 2: found 1 field where other lines have 2"),
        (CLEAN + '"Ann, 1', "line 5: a quote opens here"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut off"),
        (zipped(a=CLEAN, b=CLEAN), "archive of 2 files"),
        ("", "is empty"),
        (",,\n,,\n", "is empty"),
        (HEADER, "a header and no rows"),
        ("<!DOCTYPE html><html>", "a web page"),
        ('[{"age": 3}]', "is JSON"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\x02", "neither plain text"),
        (f"name,age\n{RUSSIAN},3\n".encode("cp1251"), "line 2: the text is in an unknown encoding"),
        (CLEAN.encode() + "José,1,2,3\n".encode("cp1252"), "mixes two"),
    ],
    ids=lambda each: each[:30] if isinstance(each, str) else "bytes",
)
def test_a_damaged_file_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0 1\n0 2\n", {"column_1": [0, 0], "column_2": [1, 2]}),
        ("% sym\n% 2 3\n1\t2\n2 \t 3\n", {"column_1": [1, 2], "column_2": [2, 3]}),
        ("1 2\n\n# the rest of them\n# rest\n2 30\n", {"column_1": [1, 2], "column_2": [2, 30]}),
        ("# Graph\n# From\tTo\n1\t2\n", {"From": [1], "To": [2]}),
        ("ann bob\nbob cy\n", {"column_1": ["ann", "bob"], "column_2": ["bob", "cy"]}),
        ("#a,#b\n#b,#c\n", {"column_1": ["#a", "#b"], "column_2": ["#b", "#c"]}),
        ("north,2010\nnorth,15\n", {"column_1": ["north", "north"], "column_2": [2010, 15]}),
        ("1,,\n2,3,4\n5,6,7\n", {"column_1": [1, 2, 5], "column_2": [None, 3, 6], "column_3": [None, 4, 7]}),
        ("#,name\n1,Ann\n", {"#": [1], "name": ["Ann"]}),
        ("region,2019,2020\nnorth,5,6\n", {"region": ["north"], "2019": [5], "2020": [6]}),
        (",age\n0,34\n", {"column_1": [0], "age": [34]}),
        ('"age" "sex"\n"1" 34 "f"\n"2" 51 "m"\n', {"column_1": [1, 2], "age": [34, 51], "sex": ["f", "m"]}),
        ("age,Age,age_2\n1,2,3\n", {"age": [1], "Age_3": [2], "age_2": [3]}),
        (
            ",Men,,Women,\nregion,n,%,n,%\nnorth,1,2,3,4\n",
            {"region": ["north"], "Men n": [1], "Men %": [2], "Women n": [3], "Women %": [4]},
        ),
        ("name,age\nBo,refused\nAl,3\nCy,4\n", {"name": ["Bo", "Al", "Cy"], "age": ["refused", "3", "4"]}),
        ("name,age,kids\nAl,3,1\nBo,4,2\nCy Lee,,\n", {"name": ["Al", "Bo", "Cy Lee"], "age": [3, 4, None]}),
        ("sex,n\nf,1\nm,2\nprefer not to say,\n", {"n": [1, 2, None]}),
        ("item,n\nage,1\nsex,2\nSource: television,3\n", {"n": [1, 2, 3]}),
        ("name,a,b,c\nAnn,refused,dk,none\nBo,1,2,3\nCy,2,3,4\n", {"name": ["Ann", "Bo", "Cy"]}),
        ("a,b\nN,N\n1,2\n3,4\n", {"a": ["N", "1", "3"]}),
        ("1 2 0,5\n2 3 1,5\n", {"column_3": [0.5, 1.5]}),
        ('zip,n\n="01067",1\n', {"zip": ["01067"]}),
        ("name\nAnn Lee\nBo Ek\n", {"name": ["Ann Lee", "Bo Ek"]}),
        ("income\n1,5\n2,25\n", {"income": [1.5, 2.25]}),
        ("id,tags\n1,a;b\n2,c;d\n", {"id": [1, 2], "tags": ["a;b", "c;d"]}),
    ],
)
def test_the_header_and_the_separator_are_found(read, content, expected):
    assert expected.items() <= values(read(content)).items()


def test_keys_overrule_what_would_be_guessed(read):
    assert values(read("ann,bob\ncy,dee\n", header=False))["column_1"] == ["ann", "cy"]
    assert values(read("1,2\n3,4\n", header=True)) == {"1": [3], "2": [4]}
    assert values(read("a,b\n1,2\nx,y\n3,4\n", header=3)) == {"x": [3], "y": [4]}
    assert values(read("a:b\n1:2\n", separator=":")) == {"a": [1], "b": [2]}
    assert values(read(f"name,age\n{RUSSIAN},3\n".encode("cp1251"), encoding="cp1251"))["name"] == [RUSSIAN]
    assert values(read("code,x\n1.10,1\n1.1,2\n", text="CODE"))["code"] == ["1.10", "1.1"]
    assert values(read(SAME_AS_CLEAN["total"], keep="Total"))["name"][-1] == "Total"


@pytest.mark.parametrize(
    "keys",
    [{"header": 0}, {"header": "2"}, {"header": 99}, {"separator": ";;"}, {"encoding": "hex"}, {"sheet": "a"}],
    ids=str,
)
def test_a_wrong_key_is_named(read, keys):
    with pytest.raises(InputError) as caught:
        read(CLEAN, **keys)
    assert caught.value.place == tuple(keys)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234", "2.5"], [1.234, 2.5]),
        (["1.234", "980"], [1.234, 980]),
        (["1,234", "980"], [1234, 980]),
        (["12,34,567", "5"], [1234567, 5]),
        (["\u22121.5", "+2", "1e3", ".5"], [-1.5, 2, 1000, 0.5]),
        (["(1,200)", "300"], [-1200, 300]),
        (["12.5%", "40 %", "0"], [12.5, 40, 0]),
        (["50%", "0.5"], ["50%", "0.5"]),
        (["-$5", "$1,000"], [-5, 1000]),
        (["$5", "€5"], ["$5", "€5"]),
        (["007", "12"], ["007", "12"]),
        (["01.1", "12.5"], ["01.1", "12.5"]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["9007199254740993", ""], ["9007199254740993", None]),
        (["123456789012345678901", "1"], ["123456789012345678901", "1"]),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["1", "NA", "", ".", "NaN", "#N/A", "...", "-"], [1, *[None] * 7]),
        (["None", "Nan", "-", "N/A"], ["None", "Nan", "-", None]),
        (["18-24", "5-9"], ["18-24", "5-9"]),
        (["2024-02-01", "2024/2/13"], [date(2024, 2, 1), date(2024, 2, 13)]),
        (["01/02/2024", "13/02/2024"], [date(2024, 2, 1), date(2024, 2, 13)]),
        (["2/1/24", "2/13/99"], [date(2024, 2, 1), date(1999, 2, 13)]),
        (["01.02.2024", "1 Feb 2024", "February 1, 2024", "01feb2024", "1-Feb-24"], [date(2024, 2, 1)] * 5),
        (["2024-02-01T14:30:00", "2/13/2024 2:30 PM"], [datetime(2024, 2, day, 14, 30) for day in (1, 13)]),
        (["2024-02-01T14:30:00+01:00", "2024-02-01 13:30:00.0Z"], [datetime(2024, 2, 1, 13, 30)] * 2),
        (["2024-02-30", "2024-02-01"], ["2024-02-30", "2024-02-01"]),
        (["45-67-89", "01-02-03"], ["45-67-89", "01-02-03"]),
    ],
    ids=str,
)
def test_values_are_read_however_they_are_written(read, cells, expected):
    assert values(read(column_of(cells)))["x"] == expected


@pytest.mark.parametrize(
    ("cells", "separator", "key", "choice", "expected"),
    [
        (["980", "1.234"], ";", "decimal", ",", [980, 1234]),
        (["980", "1.234"], "\t", "decimal", ".", [980, 1.234]),
        (["980", "1,234"], "\t", "decimal", ",", [980, 1.234]),
        (["01/01/2024", "01/02/2024"], ",", "dates", "day_first", [date(2024, 1, 1), date(2024, 2, 1)]),
        (["01/01/2024", "01/02/2024"], ",", "dates", "month_first", [date(2024, 1, 1), date(2024, 1, 2)]),
        (["1.5", "2,5"], ";", "text", "x", ["1.5", "2,5"]),
        (["13/01/2024", "01/13/2024"], ",", "text", "x", ["13/01/2024", "01/13/2024"]),
    ],
)
def test_an_ambiguity_names_its_line_and_the_key_that_settles_it(read, cells, separator, key, choice, expected):
    content = column_of(cells, separator)
    with pytest.raises(InputError, match=f"people.csv, line 3: '{cells[1]}' in 'x' .*{key}: ") as caught:
        read(content)
    assert caught.value.place == (key,)
    assert values(read(content, **{key: choice}))["x"] == expected
    assert values(read(content, columns=["row"])) == {"row": [1, 2]}


def test_other_columns_settle_an_ambiguity_even_if_they_are_not_read(read):
    assert values(read("x;y\n1.234;2,5\n", columns=["x"])) == {"x": [1234]}
    assert values(read("x;y\n1.234;2.5\n", columns=["x"])) == {"x": [1.234]}
    assert values(read("x,y\n01/02/2024,13/02/2024\n", columns=["x"])) == {"x": [date(2024, 2, 1)]}
    assert values(read('ticked,weight\n"1,3",0.5\n2,1.5\n'))["ticked"] == ["1,3", "2"]


def test_declared_codes_go_before_types_and_are_counted(read):
    content = "kids,income,faith\nN,-9.0,None\n2,10.5,dk\nN,,NA\n0,-9,Hindu\n"
    assert "not as numbers, because of 'N' (first on line 2)" in notes(read(content))
    table = read(content, missing={"KIDS": ["N"], "*": ["-9", "DK"]})
    assert values(table)["kids"] == [None, 2, None, 0]
    assert [(each["type"], each["missing"], each["missing_as"]) for each in table.report()["columns"]] == [
        ("whole number", 2, {"N": 2}),
        ("number", 3, {"": 1, "-9": 2}),
        ("category", 2, {"NA": 1, "dk": 1}),
    ]
    assert values(read("x;y\n1.000;0,5\n1;-9,0\n", missing={"*": ["1", "-9"]})) == {"x": [1000, None], "y": [0.5, None]}


def test_na_can_be_namibia(read):
    assert values(read("country,n\nNA,1\nZA,2\n"))["country"] == ["NA", "ZA"]
    assert values(read("country,n\nNA,1\nZA,2\n", missing={"country": ["NA"]}))["country"] == [None, "ZA"]
    states = read("state,n\nNA,1\nNY,2\n")
    assert values(states)["state"] == [None, "NY"]
    assert "keep: [NA]" in notes(states)
    assert values(read("area,n\nNA,1\nEurope,2\n", keep=["NA"]))["area"] == ["NA", "Europe"]


def test_categories_are_in_natural_order_and_doubtful_ones_are_noted(read):
    table = read("band,city,sex,n\n10-14,Paris,Total,1\n5-9,paris,f,2\n0-4,Bonn,m,3\n")
    assert table.frame.schema["band"] == pl.Enum(["0-4", "5-9", "10-14"])
    assert "'Paris', 'paris' are nearly the same" in notes(table)
    assert "rows with 'Total' may add up other rows" in notes(table)
    many = read("name,n\n" + "".join(f"p{number} ,1\n" for number in range(10_050)))
    assert (many.frame.schema["name"], many.frame["name"][-1]) == (pl.String, "p10049")


def test_numbers_that_may_be_something_else_are_noted(read):
    table = read("joined,ratio\n45306,inf\n45323,2\n")
    assert "Column 'joined': read as numbers. If they are dates" in notes(table)
    assert "Column 'ratio': the value on line 2 is infinite" in notes(table)


def test_ids_stay_as_they_are_written(read):
    table = read('a,b,c,w\nNA,007,1,"1,200"\ntrue,8,2,3\n', ids=lambda headers: headers[:3])
    assert values(table) == {"a": ["NA", "true"], "b": ["007", "8"], "c": [1, 2], "w": [1200, 3]}


def test_all_rows_are_there_when_no_column_is_wanted(read):
    table = read(CLEAN, columns=[])
    assert (table.frame.shape, table.headers) == ((3, 0), list(EXPECTED))


@pytest.mark.parametrize(
    ("limit", "most", "content"),
    [
        ("MOST_BYTES", 50, CLEAN),
        ("MOST_BYTES", 500, gzip.compress(CLEAN.encode() * 100, mtime=0)),
        ("MOST_ROWS", 2, CLEAN),
        ("MOST_COLUMNS", 3, CLEAN),
        ("MOST_CELLS", 11, CLEAN),
    ],
    ids=["bytes", "unpacked bytes", "rows", "columns", "cells"],
)
def test_limits_are_refused(read, monkeypatch, limit, most, content):
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(InputError, match="the limit"):
        read(content)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text('ab ,;"\n\t|#é', max_size=6), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_comes_back(read, answers, separator):
    written = io.StringIO()
    rows = [[number, answer, number + 0.5] for number, answer in enumerate(answers)]
    csv.writer(written, delimiter=separator).writerows([["id", "answer", "x"], *rows])
    assert read(written.getvalue()).frame.rows() == [(id_, answer.strip() or None, x) for id_, answer, x in rows]
