"""Refuse a run that would write over its own sources, or over another study's results."""

# ruff: noqa: PTH116, PTH120, PTH100, PTH114 (pathlib is slow for thousands of files)

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from valearn.base.errors import InputError
from valearn.base.files import digest, read_json, sha256, write_json
from valearn.base.locations import CONFIG
from valearn.config.cohort import Cohort
from valearn.config.sources import Source, Sources
from valearn.provenance.records import Record, is_raw, read_record, record_label, state_folder


def _identity(path: Path | str) -> tuple[int, int] | str:
    """The same for every way to spell a file: through links, or in another letter case."""
    try:
        status = os.stat(path)
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def _with_folders(path: str, seen: set[str]) -> Iterator[str]:
    """The path and all that it lies in, as spelt and through links. Those `seen` are left out."""
    if path not in seen:
        seen.add(path)
        yield path
        yield from _with_folders(os.path.dirname(path), seen)
        if os.path.islink(path):
            yield from _with_folders(os.path.realpath(path), seen)


def refuse_sources_among_outputs(
    cohort: Cohort, sources: Sources, out: Path, writers: list[Cohort]
) -> None:
    """`writers` are all the cohorts of the run."""
    places = []
    for writer in writers:
        name = writer.name
        places += [f"{top}/{name}" for top in ("results", "figures", "logs", "outdated")]
        places += [f"manuscript/{name}.{form}" for form in ("pdf", "docx", "bib")]
        places.append(f"{name}.crate.zip")
        if "simulate" in writer.settings:
            places += [f"raw/{name}/trials.csv", f"raw/{name}/participants.csv"]
    written = {_identity(out / place): place for place in places}
    local = [s.path for files in sources.values() for s in files if s.label.startswith("input/")]
    seen: set[str] = set()
    for source in (str(cohort.file), *local):
        # After a link, ".." leads elsewhere than it seems to.
        for spelling in (source, os.path.realpath(source)) if ".." in source else (source,):
            for part in _with_folders(os.path.abspath(spelling), seen):
                if place := written.get(_identity(part)):
                    raise InputError(
                        f"{cohort.file.name} needs {source}, but valearn writes its own files "
                        f"to {place}. Move yours elsewhere, narrow the pattern that matches it, "
                        "or choose another folder with --out."
                    )


def _note(out: Path, name: str) -> Path:
    return state_folder(out, name) / "cohort-file.json"


def cohort_file_key(cohort: Cohort, out: Path) -> str:
    """For the records: where the file lies, as seen from the results, without naming folders."""
    return digest(os.path.relpath(cohort.file, out.resolve()))


def remember_cohort_file(cohort: Cohort, out: Path) -> None:
    places = [os.path.relpath(cohort.file, out.resolve()), str(cohort.file)]
    write_json(_note(out, cohort.name), places)


def recall_cohort_file(out: Path, name: str) -> Path | None:
    with suppress(OSError, ValueError, TypeError, StopIteration):
        return next(out / place for place in read_json(_note(out, name)) if (out / place).is_file())
    return None


def _shares_data(records: list[Record], sources: list[Source], by_name: bool = False) -> bool:
    """A simulated cohort's data are its seed, which is free to change."""
    then = {
        label: checksum
        for record in records
        for label, checksum in record["inputs"].items()
        if is_raw(label) and not label.endswith(".py")
    }
    known = set(then.values())
    if by_name:
        known |= then.keys()
    for source in sources:
        if source.label.startswith("raw/"):
            if source.label in then:
                return True
        elif source.label in known or (source.pinned or sha256(Path(source.path))) in known:
            return True
    return not then


def _is_copy(earlier: Path, cohort: Cohort) -> bool:
    if cohort.file.parent == CONFIG / "cohorts":  # built in, perhaps to another version
        return earlier.parts[-3:] == cohort.file.parts[-3:]
    return earlier.read_bytes() == cohort.file.read_bytes()


def refuse_other_study(cohort: Cohort, sources: Sources, out: Path) -> None:
    name = cohort.name
    records = [
        record
        for root in (out, out / "outdated" / name)
        for step in ("preprocess", "subjects")
        if (record := read_record(root / record_label(name, step)))
    ]
    if not records:
        return
    earlier = recall_cohort_file(out, name)
    in_place = records[0].get("cohort_file") == cohort_file_key(cohort, out)
    if records[0]["settings"]["name"] != name:  # a disk that ignores letter case
        same = False
    elif in_place or (earlier and earlier.samefile(cohort.file)):
        same = True
    elif earlier and cohort.name.encode() in earlier.read_bytes():
        same = _is_copy(earlier, cohort) and _shares_data(records[:1], sources["trials"])
    else:
        # The records of valearn 0.1.0 do not say where their cohort file was.
        files = [source for own in sources.values() for source in own]
        same = _shares_data(records, files, by_name="cohort_file" not in records[0])
    if not same:
        origin = os.path.normpath(earlier) if earlier else "another cohort file"
        raise InputError(
            f"results/{name} holds another study's results, made from {origin}. Give "
            f"{cohort.file.name} another `name`, or choose another folder with --out. If it is "
            f"the same study, move results/{name} and outdated/{name} away first."
        )
