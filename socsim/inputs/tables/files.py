"""Opens a table's file. Its first bytes say what it is, since an extension may not."""

import gzip
import io
import re
import zipfile
import zlib
from pathlib import Path

from socsim.errors import InputError
from socsim.inputs.tables import limits
from socsim.inputs.tables.cells import Cells, quoted
from socsim.inputs.tables.delimited import read_delimited
from socsim.inputs.tables.excel import read_workbook
from socsim.inputs.tables.frames import read_parquet
from socsim.inputs.tables.request import Request
from socsim.inputs.tables.stata_spss import read_spss, read_stata

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
READERS = {
    rb"PAR1[\x00-\x1f]": read_parquet,
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": read_workbook,
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01": read_stata,
    rb"\$FL[23]": read_spss,
}
NOT_TABLES = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)": "a web page or XML",
    rb'\s*(\[\s*)?\{\s*"': "JSON",
    rb"%PDF": "a PDF",
    rb"RD[XA][23]\n|X\n\x00": "R data",
    rb"version https://git-lfs": "a Git LFS pointer to a file that was not downloaded",
}
FORMATS = "CSV, Parquet, Excel, Stata or SPSS"


def read_file(path: Path, request: Request) -> Cells:
    """The cells of a file in any format."""
    content = content_of(path, request.title)
    for start, kind in NOT_TABLES.items():
        if re.match(start, content):
            raise InputError(f"{request.title} is {kind}, not a table. Give a file in {FORMATS} format.")
    reader = next((reader for start, reader in READERS.items() if re.match(start, content)), read_delimited)
    if request.options.sheet is not None and reader is not read_workbook:
        raise InputError(f"{request.title} is not a workbook, so it has no sheets. Remove this key.", ("sheet",))
    return reader(content, request)


def content_of(path: Path, title: str) -> bytes:
    """A file's bytes, unpacked if it is gzipped or is the one file in a zip archive."""
    try:
        limits.check_bytes(title, path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{title} cannot be read: {error.strerror}.") from None
    try:
        if content.startswith(GZIP):
            content = _gunzipped(content, title)
        return _unzipped(content, title) if content.startswith(ZIP) else content
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile):
        problem = f"{title} cannot be unpacked: it is cut off, damaged or locked with a password."
        raise InputError(f"{problem} Download or save it again.") from None


def _gunzipped(content: bytes, title: str) -> bytes:
    # The size that a gzip file states wraps round at 4 GiB, and a file that was cut off states none.
    unpacked = io.BytesIO()
    with gzip.open(io.BytesIO(content)) as file:
        while piece := file.read(1 << 24):
            unpacked.write(piece)
            limits.check_bytes(title, unpacked.tell())
    return unpacked.getvalue()


def _unzipped(content: bytes, title: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if WORKBOOK_PARTS.intersection(archive.namelist()):
            return content
        files = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|\.DS_Store$", name)]
        if len(files) != 1:
            raise InputError(f"{title} is an archive of {len(files)} files ({quoted(files)}). Unpack it and name one.")
        limits.check_bytes(title, archive.getinfo(files[0]).file_size)
        return archive.read(files[0])
