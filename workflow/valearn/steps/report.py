from pathlib import Path
from typing import Any

from valearn.base.files import read_json, write_json, written_whole
from valearn.provenance.blanks import blanked_manuscript
from valearn.provenance.lineage import Chain, chain, link_of, narrowed
from valearn.provenance.records import Record, intact, makers, read_records, upstream
from valearn.provenance.shared_records import shared_records
from valearn.provenance.withheld import FOR_EXPORT, Withheld
from valearn.report.layout import table_layout
from valearn.report.pages import write_page
from valearn.report.publish import publish, write_tables
from valearn.report.spans import plain
from valearn.report.web import Traces, picture
from valearn.steps.job import Job


def _graph(records: dict[str, Record]) -> dict[str, Any]:
    """The DAG by rule, in layers, without the edges that longer paths imply."""
    made_by = makers(records)
    parents = dict[str, set[str]]()
    for record in records.values():
        feeding = {
            records[made_by[label]]["rule"] for label in record["inputs"] if label in made_by
        }
        parents.setdefault(record["rule"], set()).update(feeding)

    def ancestors(rule: str) -> set[str]:
        return parents[rule].union(*map(ancestors, parents[rule]))

    direct = {rule: own.difference(*map(ancestors, own)) for rule, own in parents.items()}

    def depth(rule: str) -> int:
        return max((depth(parent) + 1 for parent in direct[rule]), default=0)

    layers = [
        sorted(rule for rule in direct if depth(rule) == level)
        for level in range(max(map(depth, direct)) + 1)
    ]
    width = max(700, 100 * max(map(len, layers)))
    places = {
        rule: (round(width * (i + 0.5) / len(layer)), 22 + 54 * level)
        for level, layer in enumerate(layers)
        for i, rule in enumerate(layer)
    }
    edges = [(*places[parent], *places[rule]) for rule in places for parent in sorted(direct[rule])]
    steps = {record["rule"]: step for step, record in reversed(records.items())}
    height = 54 * len(layers)
    return {"places": places, "edges": edges, "width": width, "height": height, "steps": steps}


def run(job: Job) -> None:
    name = job.settings["name"]
    content = read_json(job.input("manuscript.json"))
    every = intact(read_records(Path(), name))
    records = {step: every[step] for step in upstream(every, "manuscript")}
    numbers = job.read("statistics.tsv", text=["rests_on"]).fillna({"rests_on": ""})
    numbers = numbers.astype({"n": "Int64", "n_unidentified": "Int64"})

    # The report is shared, so it sees records only through `shared_records`.
    def chain_of(step: str, rests_on: str) -> Chain:
        return chain(shared_records(narrowed(records, step, rests_on)), step)

    shared = shared_records(records)

    def write_report(content: dict[str, Any], path: Path) -> None:
        write_page(
            "report.html",
            path,
            doc=content,
            simulated=content["simulated"],
            pictures={path.stem: picture(path) for path in job.input(name).glob("*.png")},
            traces=Traces({row["id"]: row for row in numbers.to_dict("records")}),
            chain_of=chain_of,
            links=[link_of(record) for record in shared.values()],
            graph=_graph(shared),
            plain=plain,
            table_layout=table_layout,
        )

    write_report(content, job.output("report.html"))
    with written_whole(job.output(FOR_EXPORT)) as draft:
        draft.mkdir()
        withheld = Withheld(job.task, job.subjects(), job.variables())
        if withheld.views:
            ids = withheld.numbers(numbers)
            content = blanked_manuscript(content, ids, withheld.hides, withheld.note)
            write_json(draft / "manuscript.json", content)
            write_report(content, draft / "report.html")
            publish(content, job.input(name), draft / f"{name}.pdf")
            write_tables(content, draft)
