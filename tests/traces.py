"""What must hold of the traces of any finished cohort."""

from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import lxml.html
import numpy as np
import pandas as pd

from helpers import all_spans, manuscript, table
from valearn.base.tables import read_table, write_table
from valearn.provenance.lineage import narrowed
from valearn.provenance.records import intact, is_raw, read_records
from valearn.steps.job import Job


def _rounds_to(value, text):
    if text.startswith("<"):
        return value < float(text[1:])
    if text.startswith(">"):
        return value > float(text[1:])
    if text.endswith("%"):
        return _rounds_to(100 * value, text[:-1])
    digits = text.replace("\u2212", "-").replace(",", "")
    last_place = 10.0 ** -len(digits.partition(".")[2])
    return abs(value - float(digits)) < last_place  # a p just under .05 is rounded down


def assert_numbers_open_their_traces(out, cohort):
    """Each link of the report has a target; a number's holds that very number, and leads back."""
    page = lxml.html.parse(out / "results" / cohort / "report.html").getroot()
    named = page.xpath("//*[@id]")
    by_id = {element.get("id"): element for element in named}
    assert len(by_id) == len(named)
    assert {href[1:] for href in page.xpath("//a/@href") if href[0] == "#"} <= by_id.keys()
    rows = table(out, cohort, "statistics").set_index("id")
    linked = set()
    for link in page.find_class("number"):
        trace = by_id[link.get("href")[1:]]
        value = float(trace.findtext(".//data"))
        assert _rounds_to(value, link.text), (link.get("href"), link.text, value)
        assert by_id[trace.find("a").get("href")[1:]] is link
        assert trace.getparent().xpath("ol/li[last()]//summary/text()") == ["The raw files"]
        linked.add((trace.findtext(".//code"), value))
    spans = [span for span in all_spans(manuscript(out, cohort)) if span["kind"] == "number"]
    assert linked == {(span["id"], rows.loc[span["id"], span["column"]]) for span in spans}


def _scrambled(source, target):
    """The same table, with other numbers in it."""
    random = np.random.default_rng(0)
    rows = read_table(source)
    for name in rows.select_dtypes(float):
        rows[name] *= random.uniform(0.5, 1, len(rows))
    for name in rows.select_dtypes(bool) if "subject" in rows else ():
        rows[name] = random.permutation(rows[name])
    write_table(target, rows)
    return target


def _rerun(out, record, left_out):
    with TemporaryDirectory() as name:
        folder = Path(name)
        inputs = [
            _scrambled(out / label, folder / Path(label).name)
            if label in left_out and label.endswith(".tsv")
            else out / label
            for label in record["inputs"]
            if not is_raw(label)
        ]
        outputs = [folder / Path(label).name for label in record["outputs"]]
        job = Job(record, {"models": []}, inputs, outputs, 1)
        import_module(f"valearn.steps.{record['rule']}").run(job)
        return read_table(folder / f"{record['step']}.numbers.tsv").set_index("id")["value"]


def assert_traces_omit_nothing(out, cohort):
    """Scramble the tables that a number's trace leaves out: the number must stay as it was."""
    records = intact(read_records(out, cohort))
    rows = table(out, cohort, "statistics").set_index("id")
    assert rows["rests_on"].notna().any()
    for (step, rests_on), own in rows.groupby(["step", "rests_on"]):
        assert set(rests_on.split()) <= records.keys()
        kept = narrowed(records, step, rests_on)[step]["inputs"]
        again = _rerun(out, records[step], records[step]["inputs"].keys() - kept)
        pd.testing.assert_series_equal(
            again.dropna().reindex(own.index), own["value"], obj=f"{step}, resting on {rests_on}"
        )
