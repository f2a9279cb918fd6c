"""Run one step as a Snakemake job, and leave its record: `runner RULE THREADS LOG < JOB`.

The job comes as JSON on standard input, since it may list thousands of raw files.
"""

import gc
import json
import os
import resource
import sys
import time
import traceback
import warnings
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

from valearn.base.errors import InputError
from valearn.base.files import explained, sha256
from valearn.base.locations import cache_folder
from valearn.base.progress import Progress
from valearn.config.sources import Source, checked_checksums
from valearn.provenance.console import ERROR, marked, tell
from valearn.provenance.custody import drafted, sealed_log
from valearn.provenance.records import record_label, write_record
from valearn.provenance.versions import packages_present
from valearn.steps.job import Job


def _checksums(labels: Sequence[str], paths: Sequence[Path]) -> dict[str, str]:
    checksums: dict[str, str] = {}
    for label, path in zip(labels, paths, strict=True):
        if path.is_dir():
            checksums |= {
                f"{label}/{file.name}": sha256(file) for file in sorted(path.glob("[!.]*"))
            }
        else:
            checksums[label] = sha256(path)
    return checksums


def _run(rule: str, threads: int) -> None:
    began = time.time()
    given = json.load(sys.stdin)
    record = given["record"]
    cohort = record["settings"]["name"]
    Progress.say = staticmethod(lambda line: tell(f"{cohort}: {line}"))
    Progress.say(record["doing"])
    sources = {role: [Source(**s) for s in own] for role, own in given["sources"].items()}
    inputs = [*map(Path, given["inputs"])]
    labels = [*given["outputs"], record_label(cohort, record["step"])]
    with drafted(Path(), cohort, labels) as (*outputs, own_record):
        job = Job(record, sources, inputs, outputs, threads)
        # Taken first: a file that changes while the job runs must not pass for the one analysed.
        read = _checksums(given["inputs"], inputs)
        read |= {} if rule == "download" else checked_checksums(sources)
        step = import_module(f"valearn.steps.{rule}")
        gc.freeze()  # statsmodels asks for a full collection at each correction for multiple tests
        step.run(job)
        written = _checksums(given["outputs"], outputs)
        written |= checked_checksums(sources) if rule == "download" else {}
        record["environment"]["packages"] = packages_present()
        record |= {
            "inputs": read,
            "outputs": written,
            "notes": job.notes,
            "started": datetime.fromtimestamp(began, UTC).isoformat(timespec="seconds"),
            "seconds": round(time.time() - began, 2),
            "peak_memory_mb": peak_memory_mb(),
        }
        write_record(own_record, record)


def peak_memory_mb() -> int:
    """Linux's usual counter starts at the parent's size, so its own status file is read."""
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 2**20
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 2**10


def main(arguments: Sequence[str]) -> int:
    rule, threads, log = arguments
    os.environ["MPLCONFIGDIR"] = str(cache_folder("matplotlib"))
    failure = ""
    with warnings.catch_warnings(record=True) as raised:
        try:
            _run(rule, int(threads))
        except Exception as error:
            message = f"valearn met a fault of its own ({error!r}). Please report it, with {log}."
            if isinstance(error, InputError | OSError):
                message = explained(error)
            message = f"{Path(log).parent.name}: {message}"
            tell(message, ERROR)
            details = "" if isinstance(error, InputError) else traceback.format_exc()
            failure = f"{details}{marked(message, ERROR)}\n"
    noted = [warnings.formatwarning(w.message, w.category, w.filename, w.lineno) for w in raised]
    with suppress(OSError), Path(log).open("x", encoding="utf-8") as stream:
        stream.write(sealed_log("".join(noted) + failure))
    return 1 if failure else 0
