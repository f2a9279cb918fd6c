"""One file as a table of text, with the row numbers that a spreadsheet shows."""

import csv
import gzip
import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from valearn.base import limits
from valearn.base.errors import InputError, did_you_mean
from valearn.base.text import slug, tidy

_SEPARATORS = (",", "\t", ";", "|", " ")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # Excel's CSV UTF-8, Unicode text and CSV
_TITLE_ROWS = 100  # how far down the header is looked for
_SHORT_TEXT = 50_000  # characters
_FEW_ROWS = 2000


Options = Mapping[str, Any]


class Grid(NamedTuple):
    header: list[str]
    columns: list[np.ndarray]
    rows: np.ndarray  # their numbers
    separator: str = ""
    value_labels: Mapping[str, Mapping[str, str]] = {}  # SPSS's, by column

    def only(self, rows: np.ndarray) -> "Grid":
        return self._replace(columns=[cells[rows] for cells in self.columns], rows=self.rows[rows])

    def positions(self, name: str) -> list[int]:
        """Where a column is, whatever its letter case and spacing."""
        return _positions(tuple(self.header), name)


@lru_cache(maxsize=1024)  # thousands of files may have one header
def _positions(header: tuple[str, ...], name: str) -> list[int]:
    exact = [i for i, title in enumerate(header) if title.casefold() == name.casefold()]
    return exact or [i for i, title in enumerate(header) if slug(title) == slug(name) != ""]


def refuse_past(limit: int, size: int, file: str, unit: str) -> None:
    if size > limit:
        raise InputError(f"{file} is past the limit of {limit:,} {unit}. Split it or trim it.")


def _likeness(row: Sequence[str], wanted: Collection[str]) -> tuple[int, int]:
    """How much a row looks like the header: by known names, then by filled cells."""
    return len({slug(cell) for cell in row} & set(wanted)), sum(bool(cell.strip()) for cell in row)


def _fields(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])


def _encoding_of(data: bytes) -> str:
    """The first that decodes it wins, however odd the text looks: ids do look odd."""
    if data.isascii():
        return _ENCODINGS[0]
    import charset_normalizer  # the steps that fit lack it, though they load a task's formats

    fits = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=16,
        threshold=100,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    )
    return min((fit.encoding for fit in fits), key=_ENCODINGS.index)


def _text(path: Path, name: str, encoding: str | None) -> str:
    if path.suffix.lower() == ".gz":
        with gzip.open(path) as stream:
            data = stream.read(limits.UNPACKED_BYTES + 1)
    else:
        data = path.read_bytes()
    refuse_past(limits.UNPACKED_BYTES, len(data), name, "bytes when unpacked")
    try:
        text = data.decode(encoding or _encoding_of(data))
    except ValueError:
        text = "\0"
    except LookupError:
        raise InputError(f"'{encoding}' is not an encoding. Try utf-8, cp1252 or utf-16.") from None
    if "\0" in text:
        raise InputError(
            f"{name} is not text in an encoding that was expected. Save it as 'CSV UTF-8' or "
            ".xlsx, or name its `encoding` beside its `path`."
        )
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _first_data_line(text: str, name: str, width: int) -> tuple[int, str]:
    for at, line in enumerate(islice(io.StringIO(text[:2_000_000]), _TITLE_ROWS)):
        for separator in _SEPARATORS:
            cells = _fields(line.strip(" \n"), separator)
            fits = len(cells) >= width and not any(cells[width:])
            fits = fits and 2 * sum(map(bool, cells)) > width  # a title fills one cell
            if fits and (separator != " " or not any(other in line for other in "\t;|")):
                return at, separator
    raise InputError(f"{name} has no row of {width} cells. Name every column under `header`.")


def _find_header(text: str, wanted: Collection[str]) -> tuple[int, str, list[str]]:
    best: tuple[tuple[int, int], int, str, list[str]] = ((-1, 0), 0, ",", [])
    for at, line in enumerate(islice(io.StringIO(text[:2_000_000]), _TITLE_ROWS)):
        present = [separator for separator in _SEPARATORS[:-1] if separator in line]
        for separator in present or _SEPARATORS[-1:]:
            row = _fields(line.strip(" \n"), separator)
            known, filled = _likeness(row, wanted)
            # A title is words with spaces too, so spaces only part a row of known names.
            if separator == " " and known < min(3, max(filled, 1)):
                continue
            if (known, filled) > best[0]:
                best = ((known, filled), at, separator, row)
        if best[0][0] >= 3 and at > best[1]:
            break
    return best[1:]


def _split(body: str, separator: str, width: int) -> list[np.ndarray] | None:
    """A short text whose lines are all plain and full. pandas takes long to start on each file."""
    if len(body) > _SHORT_TEXT or separator == " " or '"' in body or not body:
        return None
    marked = body.removesuffix("\n").replace("\n", f"{separator}\n{separator}")
    if f"{separator} " in separator + marked or "\ufeff" in marked:
        return None
    cells = [*marked.split(separator), "\n"]
    lines = marked.count("\n") + 1
    if len(cells) != lines * (width + 1) or cells[width :: width + 1].count("\n") != lines:
        return None
    alike: dict[str, str] = {}  # equal cells share their memory
    table = np.fromiter(map(alike.setdefault, cells, cells), object, len(cells))
    return list(table.reshape(lines, -1).T[:-1])


def _parsed(
    body: bytes, separator: str, width: int, name: str, first_row: int, most: int | None
) -> list[np.ndarray]:
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            table = pd.read_csv(
                io.BytesIO(body),
                sep=r"\s+" if separator == " " else separator,
                names=range(width + 1),  # a spare column shows rows that are too long
                index_col=False,
                dtype=object,
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                nrows=most,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        place = re.search(r"(line|row) (\d+)", str(error))
        row = first_row - 1 + (int(place[2]) + (place[1] == "row") if place else 1)
        fault = "a quotation mark is not closed" if "EOF" in str(error) else "too many cells"
        raise InputError(f"{name}, row {row}: {fault}. Check its quotes and separators.") from None
    if len(table) < _FEW_ROWS:
        *columns, spare = table.to_numpy().T
    else:  # with no copy
        *columns, spare = (cells.to_numpy() for _, cells in table.items())
    if (overlong := spare != "").any():
        raise InputError(
            f"{name}, row {first_row + overlong.argmax()}: more cells than the header has. "
            "Look for a stray separator or an unquoted decimal comma."
        )
    return columns


def _delimited(path: Path, name: str, wanted: Collection[str], options: Options) -> Grid:
    text = _text(path, name, options.get("encoding"))
    if header := options.get("header"):
        at, separator = _first_data_line(text, name, len(header))
        at -= 1
    else:
        at, separator, header = _find_header(text, wanted)
    lines = text.count("\n")
    width = len(header)
    refuse_past(limits.COLUMNS, width, name, "columns")
    refuse_past(limits.TRIALS, lines, name, "rows")
    refuse_past(limits.CELLS, lines * width, name, "cells")
    text = "".join(text.split("\n", at + 1)[at + 1 :])
    most = options.get("first_rows")
    columns = _split(text, separator, width) if most is None else None
    if columns is None:
        body = text.encode()
        del text
        columns = _parsed(body, separator, width, name, at + 2, most)
    return Grid(header, columns, np.arange(len(columns[0]) if columns else 0) + at + 2, separator)


def _cell_text(value: Any) -> str:
    if value is None or value is pd.NA or value != value:
        return ""
    return f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value)


def _best_sheet(
    tops: Mapping[str, Iterable[Sequence[Any]]],
    name: str,
    wanted: Collection[str],
    options: Options,
) -> tuple[str, int, list[str]]:
    """The sheet that holds the table, the position of its header, and that header."""
    sheet = options.get("sheet")
    found = {}
    for title, rows in tops.items():
        if sheet is None or slug(sheet) == slug(title):
            top = [[_cell_text(cell) for cell in row] for row in islice(rows, _TITLE_ROWS)] or [[]]
            at = max(range(len(top)), key=lambda i: _likeness(top[i], wanted))
            found[title] = (_likeness(top[at], wanted), at, top[at])
    if not found:
        raise InputError(f"{name} has no sheet '{sheet}'.{did_you_mean(sheet, tops)}")
    most = max(score[0] for score, *_ in found.values())
    fitting = [title for title, (score, *_) in found.items() if score[0] == most and score[1]]
    if len(fitting) > 1 and most:
        raise InputError(f"{name}: sheets {fitting} all fit. Add `sheet: NAME` beside its `path`.")
    title = (fitting or list(found))[0]
    at, header = (-1, options["header"]) if "header" in options else found[title][1:]
    refuse_past(limits.COLUMNS, len(header), name, "columns")
    return title, at, header


def _as_grid(header: list[str], body: Iterable[Sequence[Any]], first_row: int, name: str) -> Grid:
    width = len(header) or 1
    rows = []
    for row in body:
        rows.append([_cell_text(cell) for cell in row[:width]] + [""] * (width - len(row)))
        refuse_past(limits.CELLS // 5, len(rows) * width, name, "cells")
    cells = np.array(rows, object).reshape(len(rows), width)
    return Grid(header, list(cells.T), np.arange(len(rows)) + first_row)


# The libraries below are slow to import, and most cohorts need none of them.
def _xlsx(path: Path, name: str, wanted: Collection[str], options: Options) -> Grid:
    import openpyxl  # row by row, so that one far-off cell cannot fill the memory

    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    refuse_past(limits.UNPACKED_BYTES, unpacked, name, "bytes when unpacked")
    book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    for page in book.worksheets:
        page.reset_dimensions()
    tops = {page.title: page.values for page in book.worksheets}
    title, at, header = _best_sheet(tops, name, wanted, options)
    body = book[title].iter_rows(min_row=at + 2, max_col=len(header) or 1, values_only=True)
    return _as_grid(header, islice(body, options.get("first_rows")), at + 2, name)


def _xls(path: Path, name: str, wanted: Collection[str], options: Options) -> Grid:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_path(path)
    sheets = {title: book.get_sheet_by_name(title).to_python(False) for title in book.sheet_names}
    title, at, header = _best_sheet(sheets, name, wanted, options)
    return _as_grid(header, sheets[title][at + 1 :], at + 2, name)


def _spss(path: Path, name: str, wanted: Collection[str], options: Options) -> Grid:
    import pyreadstat

    frame, about = pyreadstat.read_sav(path)
    labels = {
        column: {_cell_text(code): label for code, label in own.items()}
        for column, own in about.variable_value_labels.items()
    }
    return _as_grid(list(frame), frame.to_numpy(object), 1, name)._replace(value_labels=labels)


def _r(path: Path, name: str, wanted: Collection[str], options: Options) -> Grid:
    import rdata

    with warnings.catch_warnings(action="ignore"):  # of classes, such as tibble's, that it lacks
        stored: Any = rdata.read_rds(path)
    objects = stored if isinstance(stored, dict) else {name: stored}
    frames = {str(key): each for key, each in objects.items() if isinstance(each, pd.DataFrame)}
    if not frames:
        raise InputError(f"{name} holds no data frame. Save the table as one.")
    headers = {title: [list(frame)] for title, frame in frames.items()}
    title, _, header = _best_sheet(headers, name, wanted, options)
    return _as_grid(header, frames[title].to_numpy(object), 1, name)


BINARY_READERS = {
    **dict.fromkeys((".xlsx", ".xlsm"), _xlsx),
    ".xls": _xls,
    **dict.fromkeys((".sav", ".zsav"), _spss),
    **dict.fromkeys((".rds", ".rda", ".rdata"), _r),
}


def read_grid(path: Path, name: str, expected: Collection[str], options: Options) -> Grid:
    """`expected` column names tell the header from any title above it."""
    wanted = {slug(column) for column in expected}
    suffix = path.suffix.lower()
    if suffix in (".ods", ".json", ".mat"):
        raise InputError(f"{name}: {suffix} files are not read as tables. Save it as CSV or .xlsx.")
    try:
        refuse_past(limits.FILE_BYTES, path.stat().st_size, name, "bytes")
        grid = BINARY_READERS.get(suffix, _delimited)(path, name, wanted, options)
    except (InputError, ImportError):
        raise
    except Exception as error:  # each library has its own ways of failing on a damaged file
        reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InputError(f"{name} cannot be opened ({reason}). Save or copy it again.") from None
    header = [tidy(title) for title in grid.header]
    if not any(header):
        raise InputError(
            f"{name} holds no table. Save it again with a header row, or narrow `path`."
        )
    # Blank rows, and headers repeated where files were pasted together, hold no data.
    first = grid.columns[0]
    suspects = {cell for cell in set(first.tolist()) if tidy(cell) in ("", header[0])}
    empty = [
        i
        for i, cell in enumerate(first if suspects else ())
        if cell in suspects
        and [tidy(cells[i]) for cells in grid.columns] in (header, [""] * len(header))
    ]
    if empty:
        grid = grid.only(np.delete(np.arange(len(first)), empty))
    return grid._replace(header=header)
