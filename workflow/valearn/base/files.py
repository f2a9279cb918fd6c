"""Checksums, and writing a file whole or not at all."""

import errno
import hashlib
import json
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest(facts: Any) -> str:
    """A checksum of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _draft_name(stem: str) -> str:
    """It ends in its own checksum, so no file of a user's is ever taken for a draft."""
    return f"{stem}.{digest(stem)[:8]}.part"


def is_draft(path: Path) -> bool:
    return path.name == _draft_name(path.name.rsplit(".", 2)[0])


def draft_of(path: Path) -> Path:
    return path.with_name(_draft_name(f".{path.name}.{os.getpid()}-{threading.get_native_id()}"))


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Give a hidden draft of a file or folder, which takes the real name only on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_of(path)
    try:
        yield draft
        draft.replace(path)
    finally:
        remove(draft)


def write_text(path: Path, text: str) -> None:
    with written_whole(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def as_json(content: Any) -> bytes:
    return (json.dumps(content, indent=1, ensure_ascii=False) + "\n").encode()


def write_json(path: Path, content: Any) -> None:
    write_text(path, as_json(content).decode())


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def explained(error: Exception) -> str:
    """An error that the user can mend, in plain words."""
    if not isinstance(error, OSError):
        return str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "The disk is full. Free some space, then run the same command again."
    place = f": {error.filename}" if error.filename else ""
    return f"{error.strerror or error}{place}. Mend that, then run the same command again."
