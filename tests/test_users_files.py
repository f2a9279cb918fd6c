"""No file that valearn did not write is changed or lost, whatever the command."""

import os
import random
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from helpers import GONOGO_COLUMNS, QUICK_GONOGO, ROOT, first_subjects, run, write_cohort

pytestmark = pytest.mark.xdist_group("users_files")
COHORT = ("cohort", "lab.yaml", "--cores", 1)
ONLY_TRIALS = (*COHORT, "--", "--until", "preprocess")
IN_THE_WAY = [
    "manuscript/lab.pdf",
    "manuscript/lab.docx",
    "manuscript/lab.bib",
    "results/lab/trials.tsv",
    "results/lab/fits.tsv/inside.txt",
    "results/lab/provenance/fits.json",
    "results/lab/tables/notes.txt",
    "figures/lab/notes.txt",
    "figures/lab/.hidden",
    "figures/lab/drafts/poster.pdf",
    "logs/lab/preprocess.log",
]
BYSTANDERS = [
    "outdated/lab/old.txt",
    "outdated/lab/manuscript/lab.pdf",
    "results/lab/.trials.tsv.12-34.part",
    "results/lab/provenance/mine.json",
    "results/my_notes/notes.txt",
    "kept/manuscript/lab.pdf",
]


def plant(out, label, text=None):
    (out / label).parent.mkdir(parents=True, exist_ok=True)
    (out / label).write_text(text or f"my own {label}")


def kept(out, label):
    return [path.read_bytes() for path in sorted(out.glob(f"kept/*/{label}"))]


def started(*words, cwd):
    return subprocess.Popen(
        [ROOT / "run", *map(str, words)],
        cwd=cwd,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # Tests that were started in the background inherit a deaf ear for Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.fixture(scope="module")
def trials(gonogo):
    return first_subjects(gonogo.trials, 6)[GONOGO_COLUMNS]


@pytest.fixture(scope="module")
def first_run(trials, tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    write_cohort(out, trials, **QUICK_GONOGO)
    for label in IN_THE_WAY + BYSTANDERS:
        plant(out, label)
    return out, run(*COHORT, cwd=out).stderr


@pytest.fixture
def out(first_run, tmp_path):
    return shutil.copytree(first_run[0], tmp_path / "renamed")


def test_a_first_run_keeps_what_was_there(first_run):
    out, said = first_run
    for label in IN_THE_WAY:
        assert kept(out, label) == [f"my own {label}".encode()]
        assert f"{label} was in the way" in said
    for label in BYSTANDERS:
        assert (out / label).read_text() == f"my own {label}"


def test_a_users_folders_do_not_fail_verify(out):
    shutil.copytree(out / "results/lab", out / "results/lab_backup")
    assert run("verify", cwd=out).stdout.count("match their record") == 1


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("results/lab/trials.tsv", "results/lab/trials.tsv"),
        ("results/lab/trials.tsv", "link.tsv"),
        ("figures/lab/trials.tsv", "**/*.tsv"),
    ],
)
def test_a_source_is_never_an_output(trials, tmp_path, path, pattern):
    plant(tmp_path, path, trials.to_csv(sep="\t", index=False))
    (tmp_path / "link.tsv").symlink_to(path)
    write_cohort(tmp_path, {"path": pattern})
    for command in ("cohort", "check"):
        said = run(command, "lab.yaml", cwd=tmp_path, ok=False).stderr
        assert "valearn writes its own files to" in said
    assert (tmp_path / path).read_text() == trials.to_csv(sep="\t", index=False)


def test_real_files_in_raw_survive_a_simulation(trials, tmp_path):
    real = trials.to_csv(index=False)
    plant(tmp_path, "raw/lab/trials.csv", real)
    write_cohort(tmp_path, simulate={"subjects": 6})
    run(*COHORT, "--", "--until", "simulate", cwd=tmp_path)
    assert kept(tmp_path, "raw/lab/trials.csv") == [real.encode()]

    plant(tmp_path, "raw/lab/trials.csv", real)
    write_cohort(tmp_path, {"path": "raw/lab/trials.csv"})
    run(*ONLY_TRIALS, cwd=tmp_path)
    assert (tmp_path / "raw/lab/trials.csv").read_text() == real


def test_a_forced_rerun_keeps_edits_posters_and_links(out, tmp_path):
    edited = ["manuscript/lab.pdf", "manuscript/lab.docx", "figures/lab/figure2a_tickets.png"]
    contents = [(out / label).read_bytes() + b"a remark" for label in edited]
    for label, content in zip(edited, contents, strict=True):
        (out / label).write_bytes(content)
    plant(out, "figures/lab/poster.pdf", "my poster")
    plant(tmp_path, "elsewhere/talk.pdf", "my talk")
    (out / "figures/lab/talks").symlink_to(tmp_path / "elsewhere")
    run(*COHORT, "--", "--forcerun", "figures", cwd=out)
    for label, content in zip(edited, contents, strict=True):
        assert content in kept(out, label)
    assert kept(out, "figures/lab/poster.pdf") == [b"my poster"]
    assert kept(out, "figures/lab/talks/talk.pdf") == [b"my talk"]
    assert (tmp_path / "elsewhere/talk.pdf").exists()
    run("verify", cwd=out)


def test_a_file_saved_during_a_run_is_kept(out):
    with started(*COHORT, "--", "--forcerun", "manuscript", cwd=out) as process:
        assert any("writing the manuscript" in line for line in process.stderr)
        plant(out, "results/lab/report.html", "saved from my browser")
        process.communicate()
    assert kept(out, "results/lab/report.html") == [b"saved from my browser"]


MODEL = """
import os, sys, time
from pathlib import Path
from valearn import Model, Parameter, softmax

side = Model(
    "side", "gonogo", [Parameter("lean", -5, 5)], {},
    lambda p, trial: softmax(p.lean, 0), lambda p, trial: None,
)
"""
SAVING = """
if "fit" in sys.argv:
    Path("results/lab/parts/fits-0.tsv").write_text("saved meanwhile")
    assert {succeeds}
"""
WAITING = """
if "fit" in sys.argv:
    print("waiting as", os.getpid(), file=sys.stderr, flush=True)
    while Path("wait").exists():
        time.sleep(0.05)
"""


@pytest.mark.parametrize("succeeds", [True, False])
def test_a_file_saved_where_a_running_step_will_write_is_kept(trials, tmp_path, succeeds):
    plant(tmp_path, "side.py", MODEL + SAVING.format(succeeds=succeeds))
    write_cohort(tmp_path, trials, model_files=["side.py"], models=["side"])
    run(*COHORT, "--", "--until", "fit", cwd=tmp_path, ok=succeeds)
    assert kept(tmp_path, "results/lab/parts/fits-0.tsv") == [b"saved meanwhile"]


@pytest.fixture(scope="module")
def before_the_fit(trials, tmp_path_factory):
    out = tmp_path_factory.mktemp("before_the_fit")
    plant(out, "side.py", MODEL + WAITING)
    write_cohort(out, trials, model_files=["side.py"], models=["side"])
    run(*ONLY_TRIALS, cwd=out)
    return out


@pytest.mark.parametrize(
    ("victims", "number"),
    [
        ("step", signal.SIGTERM),
        ("step", signal.SIGKILL),
        ("snakemake", signal.SIGTERM),
        ("snakemake", signal.SIGKILL),
        ("command", signal.SIGKILL),
        ("all", signal.SIGINT),
        ("all", signal.SIGTERM),
        ("all", signal.SIGKILL),
    ],
)
def test_a_file_saved_during_a_step_outlives_a_kill(before_the_fit, tmp_path, victims, number):
    out = shutil.copytree(before_the_fit, tmp_path / "copy")
    label = "results/lab/parts/fits-0.tsv"
    plant(out, "wait")
    with started(*COHORT, "--", "--until", "fit", cwd=out) as process:
        step = next(line.split()[-1] for line in process.stderr if line.startswith("waiting as"))
        plant(out, label, "saved meanwhile")
        command = psutil.Process(process.pid)
        family = [command, *command.children(recursive=True)]
        chosen = {
            "step": [psutil.Process(int(step))],
            "snakemake": command.children(),
            "command": [command],
            "all": family,
        }
        for each in chosen[victims]:
            with suppress(psutil.NoSuchProcess):
                each.send_signal(number)
        (out / "wait").unlink()
        process.communicate()
    while any(map(is_alive, family)):  # a step may outlive the command
        time.sleep(0.05)
    run(*COHORT, "--", "--until", "fit", cwd=out)
    assert b"saved meanwhile" in kept(out, label)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_file_left_at_an_output_does_not_pass_for_a_result(trials, tmp_path):
    write_cohort(tmp_path, trials, **QUICK_GONOGO)
    plant(tmp_path, "results/lab/trials.tsv", "mine")
    run(*COHORT, "--", "results/lab/trials.tsv", cwd=tmp_path)
    assert kept(tmp_path, "results/lab/trials.tsv") == [b"mine"]


def test_a_file_saved_while_a_step_waits_in_a_queue_is_kept(before_the_fit, tmp_path):
    """With the words by which Snakemake calls itself on a cluster's node."""
    out = shutil.copytree(before_the_fit, tmp_path / "copy")
    plant(out, "results/lab/trials.tsv", "saved meanwhile")
    job = ("--target-jobs", "preprocess:cohort=lab", "--allowed-rules", "preprocess", "--force")
    run(*COHORT, "--", *job, "--mode", "remote", "--sdm", "conda", "--no-hooks", cwd=out)
    assert b"saved meanwhile" in kept(out, "results/lab/trials.tsv")


def test_files_among_snakemakes_own_are_not_lost(out):
    folders = {path for path in out.glob(".snakemake/**") if path.is_dir()}
    labels = [
        (path / "notes.txt").relative_to(out) for path in {*folders, out / ".snakemake/locks"}
    ]
    for label in labels:
        plant(out, label)
    run(*COHORT, "--until", "fits", "--", "--forceall", cwd=out)
    assert [label for label in labels if not (out / label).exists()] == [
        Path(".snakemake/locks/notes.txt")
    ]
    assert kept(out, ".snakemake/locks/notes.txt") == [b"my own .snakemake/locks/notes.txt"]


def test_export_replaces_only_its_own_zip(out):
    plant(out, "lab.crate.zip", "what I sent")
    run("export", "lab", cwd=out)
    run("export", "lab", cwd=out)
    assert kept(out, "lab.crate.zip") == [b"what I sent"]


def test_another_study_of_the_same_name_is_refused(gonogo, out, tmp_path):
    others = first_subjects(gonogo.trials, 7)[GONOGO_COLUMNS]
    other = write_cohort(tmp_path / "other", others, **QUICK_GONOGO)
    assert "another study" in run("cohort", other, "--out", out, ok=False).stderr
    shutil.rmtree(out / ".snakemake")
    assert "another study" in run("cohort", other, "--out", out, ok=False).stderr
    (out / "lab.yaml").rename(out / "final.yaml")
    run("cohort", "final.yaml", "--until", "fits", cwd=out)
    assert (out / "manuscript/lab.pdf").exists()


def test_the_last_good_manuscript_waits_for_its_successor(out):
    good = (out / "manuscript/lab.pdf").read_bytes()
    text = (out / "trials.csv").read_text()
    plant(out, "trials.csv", text.replace(",go,", ",gx,", 1))
    run(*COHORT, cwd=out, ok=False)
    plant(out, "trials.csv", text)
    run(*COHORT, "--until", "fits", cwd=out)
    assert (out / "outdated/lab/manuscript/lab.pdf").read_bytes() == good
    assert kept(out, "outdated/lab/manuscript/lab.pdf")
    assert len(kept(out, "logs/lab/preprocess.log")) == 1  # the failed step's log was its own


def test_a_write_protected_folder_is_explained(out):
    program = [ROOT / "run"]
    if os.geteuid() == 0:  # root writes anywhere, unless it gives up that right
        if not shutil.which("setpriv"):
            pytest.skip("needs setpriv, or a user other than root")
        program = ["setpriv", "--bounding-set=-dac_override", *program]
    (out / "results/lab/quality.html").unlink()
    (out / "results/lab").chmod(0o555)
    said = run(*program[1:], *COHORT, program=program[0], cwd=out, ok=False).stderr
    (out / "results/lab").chmod(0o755)
    assert said.startswith("Error: valearn may not write in")


@pytest.mark.parametrize("seconds", [0.15, 0.3, 0.8])
def test_an_early_ctrl_c_shows_no_exception(tmp_path, seconds):
    with started(cwd=tmp_path) as process:
        time.sleep(seconds)
        os.killpg(process.pid, signal.SIGINT)
        said = process.stderr.read()
    assert process.returncode
    assert "valearn/" not in said  # Python's own first milliseconds are out of our reach


COMMANDS = [
    ONLY_TRIALS,
    (*ONLY_TRIALS, "--forceall"),
    (*COHORT, "--", "--delete-all-output"),
    (*COHORT, "--", "--touch"),
    (*COHORT, "--", "--no-hooks", "--forceall"),
    (*COHORT, "--", "--dry-run"),
    ("export", "lab"),
    ("verify",),
]


def files_under(out):
    return sorted(p for p in out.rglob("*") if p.is_file() and ".snakemake" not in p.parts)


def plant_at_random(out, rng, places, marker):
    """At, beside or under a path that valearn has used; a file that is there is edited."""
    place = rng.choice(places)
    path = rng.choice(
        [
            out / place,
            out / place,
            out / "outdated/lab" / place,
            out / place / "inside",
            (out / place).parent,
            (out / place).with_name(rng.choice(["notes.txt", ".notes", f".{place.name}.1-1.part"])),
        ]
    )
    if path.is_dir() or any(parent.is_file() for parent in path.parents):
        return None
    path.parent.mkdir(parents=True, exist_ok=True)
    before = path.read_bytes() if path.exists() else b""
    path.write_bytes(before + marker)
    return before + marker


@pytest.mark.parametrize("seed", range(int(os.environ.get("PLANTING_SEEDS", 1))))
def test_every_planted_byte_is_found_afterwards(out, seed):
    rng = random.Random(seed)
    planted = []
    places = set()
    for turn, command in enumerate([*rng.sample(COMMANDS, len(COMMANDS)), COHORT]):
        places |= {path.relative_to(out) for path in files_under(out) if path.parent != out}
        for number in range(25):
            marker = f"planted {turn} {number}.".encode()
            if content := plant_at_random(out, rng, sorted(places), marker):
                planted.append(content)
        subprocess.run([ROOT / "run", *map(str, command)], cwd=out, capture_output=True)
        found = [path.read_bytes() for path in files_under(out)]
        lost = [own[-20:] for own in planted if not any(file.startswith(own) for file in found)]
        assert lost == [], command
    assert len(planted) > 100
    run("verify", cwd=out)
