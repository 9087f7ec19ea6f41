"""Reads numbers however they are written, and refuses those that could be read in two ways."""

import polars as pl

from socsim.inputs.tables.column import Column, Spellings, without
from socsim.inputs.tables.missing import USUAL, numbers_among

LARGEST_EXACT_FLOAT = 2**53
ROWS_TRIED = 1_000

EXPONENT = r"([eE][-+]?[0-9]+)?"
BY_COMMAS = r"[1-9][0-9]{0,2}(,[0-9]{3})+|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}"  # Or in India's way, as 12,34,567.
BY_POINTS = r"[1-9][0-9]{0,2}(\.[0-9]{3})+"
FITS = {
    ".": rf"^[-+]?((([0-9]+|{BY_COMMAS})(\.[0-9]*)?|\.[0-9]+){EXPONENT}|(?i:inf(inity)?))$",
    ",": rf"^[-+]?((([0-9]+|{BY_POINTS})(,[0-9]+)?|,[0-9]+){EXPONENT}|(?i:inf(inity)?))$",
}
"""By decimal mark."""
ONLY_DECIMAL = r"^\s*[-+]?((0?|[0-9]{4,})M[0-9]+|[0-9]+M([0-9]{1,2}|[0-9]{4,})|[0-9]+(T[0-9]{3})+M[0-9]+)\s*%?$"
SHOWS = {
    ".": ONLY_DECIMAL.replace("M", r"\.").replace("T", ",") + r"|^[1-9][0-9]{0,2}(,[0-9]{3}){2,}$",
    ",": ONLY_DECIMAL.replace("M", ",").replace("T", r"\.") + r"|^[1-9][0-9]{0,2}(\.[0-9]{3}){2}$",
}
"""Numbers that can only have been written with this decimal mark."""
SPACED = r"^[-+]?[1-9][0-9]{0,2}([ '\u2019][0-9]{3})+([.,][0-9]+)?$"
CURRENCY = r"(?:US|R)?\p{Sc}|USD|EUR|GBP|CHF"
UNIT = rf"^[-+(]?({CURRENCY})|(%|{CURRENCY}|kg|km|cm|kWh)\)?$"
IN_BRACKETS, MINUS_LAST = r"^\(([0-9.,]+)\)$", r"^([0-9.,]+)-$"
LEADING_ZERO = r"^0[0-9]"
OTHER_SIGNS = {"\u2212": "-", "\u2013": "-"} | {chr(ord(sign) + 0xFEE0): sign for sign in "0123456789.,+-%"}


def plain_numbers(cells: pl.Series, column: Column) -> pl.Series | None:
    """The quick way, for a column of numbers as programs write them. None if anything needs a closer look."""
    words = column.missing_words(USUAL) + [code for code in column.codes if not numbers_among([code])]
    top = cells.head(ROWS_TRIED).drop_nulls()
    top = top.filter(~top.is_in(words))
    if top.cast(pl.Float64, strict=False).has_nulls():
        return None
    is_whole = not top.cast(pl.Int64, strict=False).has_nulls()
    # A sheet's numbers come with a decimal point, whatever the language of the program that saved them.
    if not is_whole and column.table.separator and not top.str.contains(SHOWS["."]).any():
        return None
    numbers = cells.cast(pl.Int64 if is_whole else pl.Float64, strict=False)
    numbers = numbers if is_whole else numbers.fill_nan(None)
    absent = cells.filter(numbers.is_null()).drop_nulls() if numbers.null_count() > cells.null_count() else cells[:0]
    if not absent.is_in([*words, ""]).all() or are_codes(cells, numbers):
        return None
    column.count_missing(absent)
    return numbers


def are_codes(cells: pl.Series, numbers: pl.Series) -> bool:
    """Whether a number would lose something: a leading zero, or the last digits of a long id."""
    if cells.filter(cells.str.starts_with("0")).str.contains(LEADING_ZERO).any():
        return True
    is_exact = numbers.dtype.is_integer() and not numbers.has_nulls()
    return not is_exact and cells.filter(is_huge(numbers)).str.contains(r"^[-+]?[0-9]+$").any()


def is_huge(numbers: pl.Series) -> pl.Series:
    """Past the whole numbers that a float holds exactly."""
    return (numbers >= LARGEST_EXACT_FLOAT) | (numbers <= -LARGEST_EXACT_FLOAT)


def narrowed(numbers: pl.Series) -> pl.Series:
    """12.0 is a whole number: programs write it so as soon as a column has a gap."""
    if numbers.dtype.is_integer() or any((part != part.floor()).any() for part in (numbers.head(100), numbers)):
        return numbers
    return numbers if is_huge(numbers).any() or numbers.null_count() == len(numbers) else numbers.cast(pl.Int64)


def bare_numbers(texts: pl.Series) -> tuple[pl.Series, list[str]]:
    """With nothing but a sign, digits, points and commas, or null for what is no number. Also gives notes."""
    notes = []
    texts = texts.str.replace_many(OTHER_SIGNS)
    units = texts.str.extract(UNIT, 1).fill_null(texts.str.extract(UNIT, 2))
    # 0.5 beside 50% could be either a share or a percentage.
    if len(used := units.drop_nulls().unique()) == 1 and (
        used[0] != "%" or not (units.is_null() & texts.str.contains(r"^[-0-9.,]*[1-9][0-9.,]*$")).any()
    ):
        texts = texts.str.replace(rf" ?{pl.escape_regex(used[0])} ?", "")
        notes.append(f"dropped the '{used[0]}' beside each number, and left the number as it is.")
    texts = texts.str.replace_all(r"[ '\u2019]", "").zip_with(texts.str.contains(SPACED).fill_null(False), texts)
    for pattern, wording in ((IN_BRACKETS, "in brackets"), (MINUS_LAST, "with a minus after them")):
        is_negative = texts.str.contains(pattern)
        if is_negative.any() and not is_negative.all() and not texts.str.starts_with("-").any():
            texts = texts.str.replace(pattern, "-${1}")
            notes.append(f"took numbers {wording} as negative.")
    return without(texts, ~(texts.str.contains(FITS["."]) | texts.str.contains(FITS[","]))), notes


def written_numbers(spellings: Spellings, bare: pl.Series) -> pl.Series | None:
    """A number for each spelling. None if they are codes."""
    whole = bare.cast(pl.Int64, strict=False)
    if whole.null_count() == bare.null_count():
        has_gaps = spellings.spread(whole).has_nulls()
        return None if are_codes(bare, whole) or (has_gaps and is_huge(whole).any()) else whole
    if bare.str.contains(LEADING_ZERO).any():
        return None
    mark = _decimal_mark(spellings, bare)
    if mark == "," and _are_lists(spellings, bare):
        return None
    digits = bare.str.replace_all("." if mark == "," else ",", "", literal=True).str.replace(",", ".", literal=True)
    numbers = digits.cast(pl.Float64)
    return None if are_codes(digits, numbers) else numbers


def _are_lists(spellings: Spellings, bare: pl.Series) -> bool:
    """Survey programs write the boxes that someone ticked as "1,3", in files whose decimal mark is a point."""
    column, has_comma = spellings.column, bare.str.contains(",")
    stated = column.request.options.decimal
    if stated == "," or not has_comma.any() or not (stated or column.table.separator == ","):
        return False
    example = spellings.first(has_comma)[1]
    if stated or column.evidence({".": SHOWS["."]}):
        column.doubt(f'read as text, because of {example}. If that is a number, set `read: {{decimal: ","}}`.')
        return True
    column.note(f"took {example} as a decimal. If it is not, set `read: {{text: [{column.name}]}}`.")
    return False


def _decimal_mark(spellings: Spellings, bare: pl.Series) -> str:
    misfits = {mark: ~bare.str.contains(pattern) for mark, pattern in FITS.items()}
    possible = [mark for mark, misfit in misfits.items() if not misfit.any()]
    column, is_marked = spellings.column, bare.str.contains("[.,]")
    if not possible:
        place, other = spellings.first(misfits[","])
        problem = f"has a decimal comma, but {other} on {place} has a decimal point. Write them all in one way"
        raise spellings.error(misfits["."], f"{problem}, or set `read: {{text: [{column.name}]}}`.", "text")
    if len(possible) == 1 or not is_marked.any():
        return possible[0]
    written = "," if bare.str.contains(",").any() else "."
    if stated := column.request.options.decimal:
        return stated
    mark = column.evidence(SHOWS) or _usual_mark(column.table.separator, written)
    # Between commas, 1.234 is never made a thousand times larger on the word of another column.
    if mark is None or (column.table.separator, mark, written) == (",", ",", "."):
        problem = "could be a decimal or a number in the thousands, and the file does not settle which."
        advice = 'Give its decimal mark: `read: {decimal: "."}` or `read: {decimal: ","}`.'
        raise spellings.error(is_marked, f"{problem} {advice}", "decimal")
    if (mark, written) != (".", "."):
        meaning = "a decimal" if mark == written else "a whole number"
        column.note(f"took {spellings.first(is_marked)[1]} as {meaning}. If it is not, set `decimal` under `read`.")
    return mark


def _usual_mark(separator: str | None, written: str) -> str | None:
    """Spreadsheets separate by commas where the decimal mark is a point, and by semicolons where it is a comma."""
    if separator == ",":
        return "."
    if separator == ";":
        return "," if written == "," else None
    return "." if written == "." and separator != "\t" else None
