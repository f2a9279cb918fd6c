"""The default export exposes nobody, and is a valid RO-Crate."""

import io
import json
import re
import shutil
import zipfile
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
import requests
from PIL import Image
from pypdf import PdfReader
from rocrate_validator import services
from rocrate_validator.utils.http import HttpRequester
from scipy import stats
from statsmodels.stats.diagnostic import normal_ad

from helpers import (
    QUICK,
    QUICK_GONOGO,
    assert_sound,
    first_subjects,
    numbers,
    prose,
    run,
    table,
    write_cohort,
)
from valearn.base.files import sha256
from valearn.base.tables import write_table
from valearn.config.yaml_file import schema
from valearn.provenance.blanks import blanked_manuscript
from valearn.provenance.crate import write_crate
from valearn.provenance.records import intact, read_records, record_label, write_record
from valearn.provenance.shared_records import shared_records
from valearn.provenance.withheld import Withheld
from valearn.report.spans import plain, span
from valearn.spec.variables import Variables
from valearn.stats.simple import column_summary, normality
from valearn.tasks import TASK_FOLDERS, load_task

pytestmark = pytest.mark.xdist_group("export")

MARK = "zqxsecret"
PHONES = [7700900100 + 37 * i * i for i in range(12)]
BIRTHS = [19900101 + 10001 * i for i in range(12)]
RECORD_NUMBERS = [483920 + 911 * i for i in range(12)]
INCOMES = [18731 + 997 * i + 53 * i * i for i in range(13)]
SCORES = [60413 + 211 * (5 * i % 13) ** 2 for i in range(13)]
MODEL_FILE = f"""# {MARK}
from valearn import Model, Parameter, softmax

side = Model(
    "side", "selection", [Parameter("lean", -5, 5)], {{}},
    lambda p, trial: softmax(p.lean, 0), lambda p, trial: None,
)
"""


def readable(name, content):
    """All that a file says, in its bytes, its pages and its metadata."""
    texts = [name, content.decode("utf-8", "replace")]
    if name.endswith(".pdf"):
        pdf = PdfReader(io.BytesIO(content))
        texts += [re.sub("[\xad-]\n", "", page.extract_text()) for page in pdf.pages]
        texts += [str(value) for value in pdf.metadata.values()]
        if pdf.xmp_metadata:
            texts.append(pdf.xmp_metadata.stream.get_data().decode())
    if name.endswith(".docx"):
        with zipfile.ZipFile(io.BytesIO(content)) as parts:
            texts += [readable(part, parts.read(part)) for part in parts.namelist()]
    if name.endswith(".png"):
        texts += [str(value) for value in Image.open(io.BytesIO(content)).text.values()]
    return "\n".join(texts)


class Export:
    def __init__(self, out, *options):
        self.path = out / "lab.crate.zip"
        self.said = run("export", "lab.yaml", *options, cwd=out).stdout
        with zipfile.ZipFile(self.path) as crate:
            self.files = {name: crate.read(name) for name in crate.namelist()}
        self.texts = {name: readable(name, content) for name, content in self.files.items()}

    def holding(self, *secrets):
        """The files that show any of these words or whole numbers."""
        patterns = [
            rf"(?<![\w.]){secret}(?!\w)|(?<![\w.]){secret:,}" if isinstance(secret, int) else secret
            for secret in secrets
        ]
        wanted = re.compile("|".join(patterns), re.IGNORECASE)
        return [name for name, text in self.texts.items() if wanted.search(text)]

    def table(self, name):
        return pd.read_csv(io.BytesIO(self.files[f"results/lab/{name}.tsv"]), sep="\t")


@pytest.fixture(scope="module")
def marked(selection, tmp_path_factory):
    """Nine approach and three avoidance learners, with the mark wherever a lab can type."""
    out = tmp_path_factory.mktemp(MARK)
    learners = selection.subjects.groupby("group")["subject"].agg(list)
    chosen = [*learners["approach"][:9], *learners["avoidance"][:3], learners["approach"][9]]
    ids = [f"{MARK}{i}" for i in range(len(chosen))]
    folder = out / f"{MARK} data"
    folder.mkdir()
    for old, new in zip(chosen, ids, strict=True):
        trials = selection.trials[selection.trials["subject"] == old].drop(columns="subject")
        trials = trials.assign(
            visit=f"{MARK} day",
            block=trials["block"].astype(str) + MARK,
            reward=trials["reward"].map({0: f"{MARK} no", 1: f"{MARK} yes"}),
            phase=MARK + trials["phase"].astype(str),
            **{f"{MARK} kind": MARK, f"{MARK} note": MARK},
        )
        trials.rename(columns={"choice": f"{MARK} key"}).to_csv(folder / f"{new}.csv", index=False)
    people = pd.DataFrame(
        {
            f"{MARK} id": [f"{MARK} Jane", *ids[1:]],
            "income": INCOMES,
            "score": SCORES,
            "clinic": ["north"] * 6 + ["south"] * 5 + ["island", "north"],
            "site": ["a", "b"] * 5 + ["a", "remote", "a"],
            f"{MARK} status": ["in"] * 12 + [f"{MARK} out"],
            f"{MARK} phone": [*PHONES, 1],
        }
    )
    people.to_excel(folder / f"{MARK}.xlsx", sheet_name=MARK, index=False)
    (folder / f"{MARK}.py").write_text(MODEL_FILE)
    write_cohort(
        out,
        {
            "path": f"{folder.name}/{{subject}}.csv",
            "columns": {"choice": f"{MARK} key"},
            "values": {"reward": {f"{MARK} no": 0, f"{MARK} yes": 1}},
            "extract": {"phase": f"{MARK}(.*)"},
            "keep_rows": {f"{MARK} kind": MARK},
        },
        task="selection",
        participants={
            "path": str(folder / f"{MARK}.xlsx"),
            "sheet": MARK,
            "columns": {"subject": f"{MARK} id"},
            "values": {"subject": {f"{MARK} Jane": ids[0]}},
        },
        visits=[f"{MARK} day"],
        model_files=[f"{folder.name}/{MARK}.py"],
        exclude={"where": [{"column": f"{MARK} status", "equals": f"{MARK} out"}]},
        predictor="income",
        traits=["score"],
        groups=["clinic"],
        title="A title to publish",
        **QUICK,
    )
    run("cohort", "lab.yaml", cwd=out)
    assert_sound(out, "lab")
    return out


@pytest.fixture(scope="module")
def identifiers(gonogo, tmp_path_factory):
    out = tmp_path_factory.mktemp("identifiers")
    trials = first_subjects(gonogo.trials, 12)
    ids = list(trials["subject"].unique())
    people = pd.DataFrame(
        {
            "subject": [*ids[:6], "JaneDoe", *ids[7:]],
            "age": [11.4, 17.5, 24.1, 10.2, 13.2, 25.0, 10.7, 17.4, 21.0, 8.2, 15.0, 21.5],
            "sex": list("FMFMMFFFMMMF"),
            "group": ["patient", "control", "bipolar", "control", *["patient", "control"] * 4],
            "phone": PHONES,
            "MRN": RECORD_NUMBERS,
            "dob": BIRTHS,
        }
    )
    (out / "jsmith_people").mkdir()
    people.to_csv(out / "jsmith_people/participants.csv", index=False)
    write_cohort(
        out,
        trials,
        participants={
            "path": "jsmith_people/participants.csv",
            "values": {"subject": {"JaneDoe": ids[6]}},
        },
        covariates=["group"],
        hypotheses=[{"outcome": "tickets", "effect": "age"}],
        exclude={"subjects": [ids[11]], "where": [{"column": "MRN", "equals": 493030}]},
        **QUICK_GONOGO,
    )
    run("cohort", "lab.yaml", cwd=out)
    assert_sound(out, "lab")
    return out


@pytest.fixture(scope="module")
def marked_export(marked):
    return Export(marked)


def test_no_mark_reaches_the_default_export(marked, marked_export):
    assert {"manuscript/lab.pdf", "results/lab/report.html"} <= marked_export.files.keys()
    assert marked_export.holding(MARK, *PHONES) == []
    assert "manuscript/lab.bib" in marked_export.files
    titled = marked_export.holding("A title to publish")
    assert {"manuscript/lab.pdf", "manuscript/lab.docx"} <= set(titled)
    assert MARK in table(marked, "lab", "exclusions")["reason"].iloc[-1]


def test_no_extreme_of_a_labs_column_is_exported(marked_export):
    extremes = [pick(values[:12]) for values in (INCOMES, SCORES) for pick in (min, max)]
    assert marked_export.holding(*extremes) == []
    x = marked_export.table("curves")["x"]
    assert INCOMES[0] < x.min() < x.max() < INCOMES[11]
    ids = marked_export.table("statistics")["id"]
    assert "traits.score.mean" in set(ids)
    assert not ids.str.fullmatch(r"traits?\..*\.(min|max|median|q1|q3)").any()


def test_small_groups_are_counted_and_left_out_of_the_tests(marked):
    found = numbers(marked, "lab")
    assert list(found.filter(like="island").items()) == [("sample.clinic.island.n", 1)]
    subjects = table(marked, "lab", "subjects")
    north, south = (subjects["select_a"][subjects["clinic"] == c] for c in ("north", "south"))
    assert found["select_a.clinic.south.mean"] == pytest.approx(south.mean())
    welch = stats.ttest_ind(south, north, equal_var=False)
    assert found["select_a.by.clinic.t"] == pytest.approx(welch.statistic)
    # With the whole sample's mean, the nine would give away the three.
    assert list(found.filter(regex=r"\.(approach|avoidance)(\.|$)").items()) == [
        ("groups.approach", 9),
        ("groups.avoidance", 3),
    ]
    assert found.filter(regex=r"\.(between|anova|calibrated)\.|learners|group_by").empty
    assert set(table(marked, "lab", "means")["group"]) == {"all"}
    assert "A group of under five is counted but not described." in prose(marked, "lab")


def remainders(statistics, column):
    """For each outcome, the whole sample's sum less those of the column's groups."""
    means = statistics[statistics["statistic"] == "mean"].fillna("")
    means = means.assign(total=means["value"] * means["n"])
    found = {}
    for about, own in means.groupby(["analysis", "variant", "model", "outcome"]):
        whole, groups = own[own["variable"] == ""], own[own["variable"] == column]
        if len(whole) == 1 and len(groups):
            found[about] = whole["total"].sum() - groups["total"].sum()
    return found


def test_a_group_of_one_cannot_be_had_by_subtraction(marked, marked_export):
    subjects = table(marked, "lab", "subjects").set_index("clinic")
    secret = subjects.loc["island", "select_a"]
    own = remainders(table(marked, "lab", "statistics"), "clinic")
    assert own["description", "", "", "select_a"] == pytest.approx(secret)
    shown = marked_export.table("statistics")
    assert remainders(shown, "clinic") == {}
    assert "clinic" in marked_export.said

    # The comparison stays. Its SD would give the distance of the one from the rest.
    effects = marked_export.table("effects").query("effect == 'clinic' and outcome == 'select_a'")
    north, south = (subjects.loc[name, "select_a"].mean() for name in ("north", "south"))
    assert effects["estimate"].item() == pytest.approx(south - north)
    assert effects["standardised"].isna().all()
    assert shown[shown["id"].str.contains(r"by\.clinic|clinic.*standardised")].empty
    assert "figures/lab/groups_clinic.pdf" not in marked_export.files


def test_the_exported_manuscript_has_blanks_and_the_labs_own_has_none(marked, marked_export):
    found = numbers(marked, "lab")
    cells = [
        f"{mean:.3f} ({found[name.removesuffix('mean') + 'sd']:.3f})"
        for name, mean in found.filter(regex=r"^described\.[^.]+\.clinic\.north\.mean").items()
    ]
    cells = [cell for cell in cells if cell in prose(marked, "lab")]
    assert cells
    assert "withheld]" not in prose(marked, "lab")
    for name, text in marked_export.texts.items():
        words = " ".join(re.sub("<[^>]*>", "", text).split())
        assert not [cell for cell in cells if cell in words], name
    blanked = {name.rpartition(".")[2] for name in marked_export.holding(r"\[withheld\]")}
    assert blanked == {"pdf", "docx", "html", "tsv"}


def test_blanks_are_not_piled_up():
    def pair(name, opening, joint, closing):
        first, second = (span("number", "1", f"{name}{i}") for i in (1, 2))
        return [span("text", opening), first, span("text", joint), second, span("text", closing)]

    def table_of(*names):
        rows = [[[span("given", name)], pair(name, "", " (", ")")] for name in names]
        return {"kind": "table", "part": "main", "header": [[], []], "rows": rows}

    sentence = {"kind": "paragraph", "part": "front", "spans": pair("a", "CI [", ",\xa0", "].")}
    content = {"blocks": [sentence, table_of("a", "b"), table_of("a", "a")]}
    blocks = blanked_manuscript(content, {"a1", "a2"}, bool, "Why.")["blocks"]
    assert plain(blocks[0]["spans"]) == "CI [withheld]."
    assert plain(blocks[2]["spans"]).startswith("Why.")
    assert [[list(map(plain, row)) for row in block["rows"]] for block in blocks[3:]] == [
        [["a", "[withheld]"], ["b", "1 (1)"]],
        [["Every row", "[withheld]"]],
    ]


def people(sizes, **columns):
    """Subjects in groups of these sizes. A column gives its first few values, and then its last."""
    labels = [name for name, size in sizes.items() for _ in range(size)]
    table = pd.DataFrame({"subject": range(len(labels)), "arm": labels, "accuracy": 0.5})
    return table.assign(
        **{name: own + own[-1:] * (len(labels) - len(own)) for name, own in columns.items()}
    )


def twice(table, missing):
    return pd.concat([table.assign(visit="1"), table.drop(missing).assign(visit="2")])


def thrice(table, missing):
    return pd.concat([twice(table, []), table.drop(missing).assign(visit="3")])


EVEN = {"a": 30, "b": 30}
ARM = [("means", "arm")]


@pytest.mark.parametrize(
    ("sessions", "roles", "views"),
    [
        (people(EVEN), {}, []),
        (people(EVEN | {"c": 1}), {}, ARM),
        (people(EVEN | {"c": 2, "d": 2}), {}, ARM),
        (people(EVEN | {"c": 3, "d": 2}), {}, []),
        (people(EVEN | {None: 4}), {}, ARM),
        (people({"c": 5} | EVEN, accuracy=[None, 0.5]), {}, ARM),
        (people({"c": 5} | EVEN, age=[None, 20]), {}, ARM),
        (people(EVEN, iq=[None, 100]), {"covariates": ["iq"]}, ARM),
        (people(EVEN, age=[None, 20]), {"predictor": "age"}, [("lines", "age")]),
        (people(EVEN, age_group=[*"x" + "y" * 20, "z"]), {}, [("means", "age_group")]),
        (
            people(EVEN, site=[*"x" * 29, "y"]),
            {"groups": ["arm", "site"]},
            [("contrasts", "site"), ("means", "site")],
        ),
        (twice(people(EVEN), []), {}, []),
        (twice(people(EVEN), [0, 59]), {}, [("means", "visit"), ("cells", "arm")]),
        (twice(people(EVEN), [*range(9), 59]), {}, [("cells", "arm")]),
        (thrice(people(EVEN), [*range(5), *range(55, 60)]), {}, []),
        (
            thrice(people(EVEN), [0]),
            {},
            [("means", "visit"), ("contrasts", "visit"), ("cells", "arm")],
        ),
    ],
)
def test_every_kind_of_remainder_is_found(sessions, roles, views):
    variables = Variables(**{"groups": ["arm"]} | roles)
    assert Withheld(load_task("gonogo"), sessions, variables).views == views


def test_the_same_results_give_the_same_crate(marked, marked_export, tmp_path):
    again = Export(shutil.copytree(marked, tmp_path / "copy"))
    assert again.path.read_bytes() == marked_export.path.read_bytes()


def test_subjects_and_raw_files_come_when_asked_for(marked, tmp_path):
    export = Export(shutil.copytree(marked, tmp_path / "copy"), "--with-raw")
    holding = export.holding(MARK)
    assert {"results/lab/subjects.tsv", "results/lab/provenance/subjects.json"} <= set(holding)
    assert f"input/{MARK} data/{MARK}0.csv" in holding


IDENTIFIERS = ("JaneDoe", "jsmith_people", "sim0[01]\\d", *RECORD_NUMBERS, *PHONES, *BIRTHS)


def test_identifiers_and_a_group_of_one(identifiers):
    export = Export(identifiers)
    assert "manuscript/lab.pdf" in export.files
    assert export.holding(*IDENTIFIERS) == []
    found = export.table("statistics").set_index("id")
    assert list(found.filter(like="bipolar", axis=0).index) == ["sample.group.bipolar.n"]
    assert found.index[found["n"] < 5].str.fullmatch(r"sample\..*\.n").all()
    assert found.filter(regex=r"by\.group|\.(term|effect)\.group", axis=0).empty
    assert (found["value"]["sample.age.youngest"], found["value"]["sample.age.oldest"]) == (8, 25)
    assert set(export.table("means")["group"]) == {"All"}
    assert export.table("flow").query("level == 'subject'")["count"].tolist() == [1, 1, 10]


def rewritten(out, tables, change_record=lambda record: None):
    """Replace tables, and let the records vouch for them."""
    for name, content in tables.items():
        write_table(out / f"results/lab/{name}.tsv", content)
    for step, record in intact(read_records(out, "lab")).items():
        for labels in (record["inputs"], record["outputs"]):
            for label in labels.keys() & {f"results/lab/{name}.tsv" for name in tables}:
                labels[label] = sha256(out / label)
        change_record(record)
        write_record(out / record_label("lab", step), record)


def test_results_of_the_first_release_are_filtered(identifiers, tmp_path):
    out = shutil.copytree(identifiers, tmp_path / "copy")
    variables = out / "results/lab/parts/variables.json"
    variables.write_text(json.dumps(json.loads(variables.read_text()) | {"traits": ["phone"]}))

    def as_released(record):
        record["code"]["checksum"] = "earlier"
        if "traits" in record["settings"]:
            record["settings"]["traits"] = "auto"
        for labels in (record["inputs"], record["outputs"]):
            for label in labels.keys() & {"results/lab/parts/variables.json"}:
                labels[label] = sha256(variables)

    rows = [
        ("traits.phone.min", PHONES[0], 10, "Descriptive statistics"),
        ("traits.phone.mean", PHONES[4], 10, "Descriptive statistics"),
        ("tickets.group.bipolar.mean", 123456, 1, "Descriptive statistics"),
        ("tickets.by.group.difference", 123456, 10, "Welch t test"),
        ("hierarchical.printed.rw.effect.group_control.alpha.estimate", 123456, 10, "Effect"),
        ("flow.subject.step9.count", 1, 10, "Count of subjects: MRN is 493030"),
    ]
    statistics = table(out, "lab", "statistics").query("id != 'sample.smallest_described'")
    added = pd.DataFrame(rows, columns=["id", "value", "n", "method"])
    flow = table(out, "lab", "flow").replace("by rule 1.*", "MRN is 493030", regex=True)
    rewritten(out, {"statistics": pd.concat([statistics, added]), "flow": flow}, as_released)
    export = Export(out)
    assert export.holding(123456, *IDENTIFIERS) == []
    assert "tickets.mean" in set(export.table("statistics")["id"])
    assert not [name for name in export.files if name.endswith((".pdf", ".docx", ".png", ".html"))]
    assert "is withheld" in export.said


def written_crate(out):
    notes = write_crate(out / "direct.zip", out, "lab", intact(read_records(out, "lab")))
    return zipfile.ZipFile(out / "direct.zip"), notes


def test_a_manuscript_with_no_blanked_copy_is_withheld(marked, tmp_path):
    """As valearn 0.2.0 left it."""
    out = shutil.copytree(marked, tmp_path / "copy")

    def without_copy(record):
        record["outputs"] = {k: v for k, v in record["outputs"].items() if "for_export" not in k}

    rewritten(out, {}, without_copy)
    crate, notes = written_crate(out)
    assert not [name for name in crate.namelist() if name.endswith((".pdf", ".docx", ".html"))]
    shown = pd.read_csv(crate.open("results/lab/statistics.tsv"), sep="\t")
    assert remainders(shown, "clinic") == {}
    assert "The manuscript" in notes[-1]


@pytest.mark.parametrize(
    ("name", "choice", "options"),
    [
        ("hypotheses", "subjects", ["all", "identified"]),
        ("robustness", "subjects", ["all", "few_lost"]),
        ("robustness", "criterion", ["keep", "exclude"]),
        ("robustness", "ties", ["neither", "approach"]),
        ("robustness", "unidentified", [None, "drop"]),
    ],
)
def test_an_estimate_on_other_subjects_is_withheld(identifiers, tmp_path, name, choice, options):
    """Even at the same n, since a session may go while its subject stays."""
    out = shutil.copytree(identifiers, tmp_path / "copy")
    rows = pd.DataFrame({choice: options, "n": 10, "estimate": 2, "low": 1, "high": 3, "p": 0.5})
    rewritten(out, {name: rows})
    shown = pd.read_csv(written_crate(out)[0].open(f"results/lab/{name}.tsv"), sep="\t")
    found = shown[["estimate", "low", "high", "p"]].fillna("").to_numpy().tolist()
    assert found == [[2, 1, 3, 0.5], ["", "", "", 0.5]]


def test_outputs_and_columns_added_later_are_withheld(identifiers, tmp_path):
    out = shutil.copytree(identifiers, tmp_path / "copy")
    later = ["results/lab/later.tsv", "manuscript/lab.txt", "figures/lab/points.csv"]
    for label in later:
        (out / label).write_text(MARK)

    def with_more(record):
        record["outputs"] |= dict.fromkeys(later, "")
        record["host"] = record["code"]["folder"] = record["settings"]["later"] = MARK

    recovery = table(out, "lab", "recovery").assign(subject=MARK, later=MARK)
    rewritten(out, {"recovery": recovery}, with_more)
    crate, _ = written_crate(out)
    assert b"pearson_r" in crate.read("results/lab/recovery.tsv")
    assert [name for name in crate.namelist() if MARK.encode() in crate.read(name)] == []


def test_a_cohort_of_under_five_is_only_counted(identifiers, tmp_path):
    out = shutil.copytree(identifiers, tmp_path / "copy")
    statistics = table(out, "lab", "statistics")
    statistics.loc[statistics["id"] == "sample.n", "value"] = 4
    rewritten(out, {"statistics": statistics})
    crate, notes = written_crate(out)
    results = {name for name in crate.namelist() if not name.endswith(".json")}
    assert results == {"results/lab/flow.tsv", "data_dictionary.tsv"}
    assert "under five" in notes[0]


def test_only_what_is_written_for_readers_shows_in_a_record():
    published = {"name", "task", "title", "credit", "claims", "likelihood", "selection_rule"}
    published |= {"predictor", "covariates", "groups", "traits", "models"}
    settings = dict.fromkeys(schema(TASK_FOLDERS)["properties"], MARK)
    settings["download"] = {"url": MARK, "checksums": MARK}
    settings["robustness"] = {"refit": {MARK: {MARK: {"visits": [MARK]}}}}
    settings["questionnaires"] = {MARK: {"path": MARK}}
    labels = {f"download/{MARK}/{MARK}.csv": "0"}
    record = {"settings": settings, "options": settings, "inputs": labels, "outputs": labels}
    shared = shared_records({"download": record})["download"]
    for part in ("settings", "options"):
        assert {name for name, value in shared.pop(part).items() if MARK in str(value)} == published
    assert MARK not in str(shared)


def test_the_crate_meets_the_specification(marked_export, monkeypatch, tmp_path):
    def bundled_context(self, url, **_):
        """The validator would fetch the context, of which the rocrate library has a copy."""
        context = (files("rocrate") / "data/ro-crate.jsonld").read_bytes()
        assert url == json.loads(context)["@id"]
        response = requests.Response()
        response.status_code, response.raw = 200, io.BytesIO(context)
        response.headers["Content-Type"] = "application/ld+json"
        return response

    def issues(crate):
        options = {"offline": True, "cache_path": tmp_path / "cache"}
        result = services.validate(
            {"rocrate_uri": str(crate), "profile_identifier": "ro-crate-1.3", **options}
        )
        return [issue.message for issue in result.get_issues()]

    monkeypatch.setattr(HttpRequester, "get", bundled_context, raising=False)
    assert issues(marked_export.path) == []
    # The validator does see a fault.
    shutil.unpack_archive(marked_export.path, tmp_path / "broken")
    metadata = tmp_path / "broken/ro-crate-metadata.json"
    metadata.write_text(metadata.read_text().replace('"url"', '"alternateName"'))
    assert any("`url`" in message for message in issues(tmp_path / "broken"))


def test_quartiles_of_a_labs_column_need_twenty_values_and_are_no_extremes():
    assert set(column_summary(pd.Series(range(19)))) == {"mean", "sd", "sem"}
    assert column_summary(pd.Series(range(21)))["median"] == 10
    assert "q1" not in column_summary(pd.Series([0] * 10 + [*range(1, 12)]))


def test_anderson_darling_stays_finite_beside_a_far_outlier():
    rng = np.random.default_rng(0)
    for size in range(8, 60):
        x = rng.standard_t(6, size)
        result = normality(pd.Series(x))
        assert (result["a2"], result["p"]) == pytest.approx(normal_ad(x))
    x = np.append(rng.normal(size=120), 60)
    expected = stats.anderson(x, method="interpolate").statistic
    assert normality(pd.Series(x))["a2"] == pytest.approx(expected)
