"""valearn replaces or deletes a file only if its own record shows that it wrote those very bytes.

Anything else in the way moves to kept/. Outdated results wait in outdated/ for their successors.
"""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from valearn.base.errors import InputError
from valearn.base.files import as_json, digest, draft_of, is_draft, remove, sha256, written_whole
from valearn.provenance.console import tell
from valearn.provenance.records import intact, read_records, record_label, state_folder

_BEGAN = time.strftime("%Y-%m-%d-%H%M%S")
_SEAL = "# checksum of this log: "


def _move(path: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(path, target)


def _keep(out: Path, path: Path) -> None:
    label = path.relative_to(out)
    places = (Path("kept", f"{_BEGAN}-{number}", label) for number in count(1))
    place = next(place for place in places if not os.path.lexists(out / place))
    _move(path, out / place)
    tell(f"{label} was in the way, and is not as valearn wrote it. It is now at {place}")


def _files_at(path: Path) -> list[Path]:
    """A link counts as a file, and is never followed."""
    if path.is_dir() and not path.is_symlink():
        return [file for inner in sorted(path.iterdir()) for file in _files_at(inner)]
    return [path] if os.path.lexists(path) else []


def _remove_empty_folders(path: Path) -> None:
    for folder, _, _ in os.walk(path, topdown=False):
        with suppress(OSError):
            Path(folder).rmdir()


def _holds(path: Path, checksum: str | None) -> bool:
    return checksum is not None and _is_plain_file(path) and sha256(path) == checksum


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def sealed_log(text: str) -> str:
    """A failed step leaves no record, so its log vouches for itself."""
    return f"{text}{_SEAL}{digest(text)}\n" if text else ""


def _is_bookkeeping(path: Path) -> bool:
    if path.name == ".snakemake_timestamp":
        return _is_plain_file(path) and path.stat().st_size == 0
    if path.suffix == ".log" and _is_plain_file(path):
        text = path.read_bytes().decode(errors="replace")
        return text == sealed_log(text.rpartition(_SEAL)[0])
    return is_draft(path)


def clear_locks(out: Path) -> None:
    """Drop a killed Snakemake's locks. It deletes their whole folder at the end of each run."""
    for file in _files_at(out / ".snakemake" / "locks"):
        if re.fullmatch(r"\d+\.(input|output)\.lock", file.name):
            file.unlink()
        else:
            _keep(out, file)


def _written(root: Path, cohort: str, steps: Collection[str] | None = None) -> dict[str, str]:
    """The checksums of these steps' files, each record after the files that it vouches for."""
    written: dict[str, str] = {}
    for step, record in intact(read_records(root, cohort)).items():
        if steps is None or step in steps:
            written |= record["outputs"]
            written[record_label(cohort, step)] = hashlib.sha256(as_json(record)).hexdigest()
    homes = (f"results/{cohort}/", f"figures/{cohort}/", f"raw/{cohort}/", f"manuscript/{cohort}.")
    return {
        label: checksum
        for label, checksum in written.items()
        if label.startswith(homes) and ".." not in label.split("/")
    }


def _make_room(out: Path, path: Path) -> None:
    """See that a file could be written at this path."""
    folder = next(parent for parent in path.parents if os.path.lexists(parent))
    if not folder.is_dir() and not folder.is_symlink():
        _keep(out, folder)
    elif not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(
            f"valearn may not write in {folder}. Make it writable, or choose another folder "
            "with --out."
        )


def keep_strangers(out: Path, cohort: str, labels: Iterable[str]) -> None:
    """Leave only valearn's own bytes at these paths, which Snakemake is about to delete."""
    paths = [out / label for label in labels]
    for path in paths:
        _make_room(out, path)
    files = [file for path in paths for file in _files_at(path)]
    written = _written(out, cohort) if files else {}
    for file in dict.fromkeys(files):
        checksum = written.get(file.relative_to(out).as_posix())
        if not _holds(file, checksum) and not _is_bookkeeping(file):
            _keep(out, file)


def set_aside(out: Path, cohort: str, steps: Collection[str], in_the_way: Collection[str]) -> None:
    """Move these steps' results out of view, and clear the paths that the run will write."""
    # A cohort that is no longer simulated may now read the files in raw/.
    labels = [
        label
        for label in _written(out, cohort, steps)
        if label in in_the_way or not label.startswith("raw/")
    ]
    replaced = [step for step in steps if record_label(cohort, step) in labels]
    keep_strangers(out, cohort, [*in_the_way, *labels])
    discard_outdated(out, cohort, replaced)
    for label in labels:
        if _is_plain_file(out / label):
            target = out / "outdated" / cohort / label
            _make_room(out, target)
            if os.path.lexists(target):
                _keep(out, target)
            _move(out / label, target)
    for folder in {(out / label).parent for label in in_the_way}:
        for draft in filter(is_draft, folder.glob(".*.part")):
            remove(draft)
    for label in in_the_way:
        _remove_empty_folders(out / label)


def discard_outdated(out: Path, cohort: str, steps: Collection[str] | None = None) -> None:
    folder = out / "outdated" / cohort
    for label, checksum in _written(folder, cohort, steps).items():
        if _holds(folder / label, checksum):
            (folder / label).unlink()
    _remove_empty_folders(folder.parent)


@contextmanager
def drafted(out: Path, cohort: str, labels: Sequence[str]) -> Iterator[list[Path]]:
    """Give a step hidden places for its outputs, as a user may save a file at theirs meanwhile."""
    paths = [out / label for label in labels]
    folders = {path.parent: draft_of(path.with_name(cohort)) for path in paths}
    drafts = [folders[path.parent] / path.name for path in paths]
    try:
        try:
            yield drafts
        finally:  # after a failure too, so that a user's file does not pass for a result
            keep_strangers(out, cohort, labels)
        for draft, path in zip(drafts, paths, strict=True):
            _remove_empty_folders(path)
            draft.replace(path)
    finally:
        for folder in folders.values():
            remove(folder)


@contextmanager
def written_safely(out: Path, name: str) -> Iterator[Path]:
    """Give the draft of a file that no step writes, such as an export."""
    target = out / name
    note = state_folder(out) / f"{name}.sha256"
    with written_whole(target) as draft:
        yield draft
        checksum = sha256(draft)  # first, since nothing slow may come between looking and replacing
        last = note.read_text(errors="replace") if note.is_file() else None
        if os.path.lexists(target) and not _holds(target, last):
            _keep(out, target)
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(checksum)
