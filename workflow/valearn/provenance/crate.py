"""A cohort's results as an RO-Crate, with a dictionary of every column."""

import shutil
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from rocrate.model.contextentity import ContextEntity
from rocrate.rocrate import ROCrate

from valearn.base.files import read_json, sha256
from valearn.base.tables import header_of, write_table
from valearn.config.sources import Source
from valearn.config.yaml_file import read_shipped
from valearn.provenance.lineage import link_of
from valearn.provenance.records import Record, is_raw, makers, record_label, write_record
from valearn.provenance.shared_records import shared_records
from valearn.provenance.shared_results import SharedResults

_FORMATS = {
    ".tsv": "text/tab-separated-values",
    ".csv": "text/csv",
    ".pdf": "application/pdf",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".bib": "text/x-bibtex",
    ".txt": "text/plain",
    ".png": "image/png",
    ".html": "text/html",
    ".json": "application/json",
}
# Mostly pictures that are compressed already, so deflating is slow and gains little.
_DENSE = (".png", ".pdf", ".docx", "/report.html")
_DICTIONARY = "data_dictionary.tsv"


def dictionary_rows(
    label: str, path: Path, dictionary: Mapping[str, Any]
) -> Iterator[tuple[str, str, str]]:
    own, known = dictionary["manuscript_tables"], {}
    if path.name in dictionary["tables"]:
        own = dictionary["tables"][path.name]
        known = dictionary["columns"] | own.get("columns", {})
    for column in header_of(path):
        yield label, column, known.get(column) or own.get("other_columns", "")


def _write_dictionary(path: Path, files: Mapping[str, Path], dictionary: Mapping[str, Any]) -> None:
    rows = [
        row
        for label, file in files.items()
        if file.suffix == ".tsv"
        for row in dictionary_rows(label, file, dictionary)
    ]
    write_table(path, pd.DataFrame(rows, columns=["file", "column", "description"]))


def _add_file(crate: ROCrate, path: Path, label: str, about: str | None) -> Any:
    properties = {
        "name": path.name,
        "sha256": sha256(path),
        "contentSize": str(path.stat().st_size),
        "encodingFormat": _FORMATS.get(path.suffix.lower(), "application/octet-stream"),
    }
    if about:
        properties["description"] = about
    return crate.add_file(path, label, properties=properties)


def _add_action(crate: ROCrate, record: Record, entities: Mapping[str, Any]) -> None:
    link, code = link_of(record), record["code"]
    software = {
        "@type": "SoftwareApplication",
        "name": link.code,
        "version": code["version"],
        # A Package URL names the software and claims no address for it.
        "url": f"pkg:generic/valearn@{code['version']}",
    }
    step = {"@type": "CreateAction", "name": link.doing, "startTime": record["started"]}
    action = crate.add(ContextEntity(crate, f"#{link.step}", step))
    action["instrument"] = crate.add(
        ContextEntity(crate, f"#valearn-{code['commit'] or code['version']}", software)
    )
    for role, labels in (("object", record["inputs"]), ("result", record["outputs"])):
        if present := [entities[label] for label in labels if label in entities]:
            action[role] = present
    crate.root_dataset.append_to("mentions", action)


def _empty_crate(manuscript: Path, records: Mapping[str, Record], notes: list[str]) -> ROCrate:
    title = "Power analysis"
    sentences = []
    if any(label.endswith("/manuscript.json") for label in makers(dict(records))):
        content = read_json(manuscript)
        title = content["title"]
        sentences = ["SIMULATED DATA."] if content["simulated"] else []
        sentences.append("Results, figures and manuscript made by valearn.")
    if "plan" in records:
        sentences.append("The power analysis was made by valearn, from SIMULATED STUDIES.")
    credits = {record["settings"].get("credit") for record in records.values()}
    crate = ROCrate()
    crate.name = title
    crate.description = " ".join([*sentences, *sorted(filter(None, credits)), *notes])
    # Not the present time, so that the same results give the same bytes.
    crate.datePublished = max(record["started"] for record in records.values())
    crate.license = "No licence is chosen yet. Choose one when you deposit this crate."
    return crate


def _write_zip(target: Path, files: Mapping[str, Path]) -> None:
    """rocrate's own would deflate every file. No entry has a time stamp."""
    with zipfile.ZipFile(target, "w", compresslevel=1) as archive:
        for label, path in files.items():
            is_dense = label.endswith(_DENSE)
            archive.compression = zipfile.ZIP_STORED if is_dense else zipfile.ZIP_DEFLATED
            with path.open("rb") as source, archive.open(label, "w", force_zip64=True) as stream:
                shutil.copyfileobj(source, stream)


def write_crate(
    target: Path,
    out: Path,
    name: str,
    records: dict[str, Record],
    with_subjects: bool = False,
    raw: Sequence[Source] = (),
) -> list[str]:
    """Write the zip, and say what had to be withheld beyond the usual."""
    dictionary = read_shipped("dictionary.yaml")
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        if with_subjects:
            notes = []
            files = {
                label: out / label
                for label in makers(records)
                if not is_raw(label) and "parts" not in Path(label).parts[2:]
            }
        else:
            shared = SharedResults(out, name, records, dictionary)
            notes = shared.omissions()
            files = shared.files(scratch)
            records = shared_records(records)
        _write_dictionary(scratch / _DICTIONARY, files, dictionary)
        files[_DICTIONARY] = scratch / _DICTIONARY
        files |= {source.label: Path(source.path) for source in raw}
        for step, record in records.items():
            write_record(scratch / f"{step}.json", record)
            files[record_label(name, step)] = scratch / f"{step}.json"

        crate = _empty_crate(out / "results" / name / "parts" / "manuscript.json", records, notes)
        entities = {}
        for label, path in files.items():
            about = dictionary["tables"].get(path.name, {}).get("about")
            entities[label] = _add_file(crate, path, label, about)
        for record in records.values():
            _add_action(crate, record, entities)
        crate.metadata.write(scratch)
        _write_zip(target, files | {crate.metadata.id: scratch / crate.metadata.id})
    return notes
