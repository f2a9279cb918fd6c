"""Killed, or with a full disk, a run leaves nothing half made, and the same command finishes it."""

import os
import resource
import signal
import subprocess

import pytest

from helpers import QUICK, ROOT, differing, outputs, run, write_cohort

pytestmark = pytest.mark.xdist_group("interruptions")
SETTINGS = QUICK | {"task": "selection", "simulate": {"subjects": 6}}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    run("cohort", write_cohort(out, **SETTINGS), cwd=out)
    return outputs(out)


def assert_incomplete_but_never_wrong(out, undisturbed):
    run("verify", cwd=out, ok=False)
    assert {name: undisturbed[name] for name in outputs(out)} == outputs(out)


def test_interrupted_again_and_again(undisturbed, tmp_path):
    command = ["cohort", write_cohort(tmp_path, **SETTINGS)]

    def small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (90_000, 90_000))

    for stage in (
        "fitting the models",
        "running the statistics",
        "full disk",
        "drawing the figures",
    ):
        if stage == "full disk":
            assert (
                "The disk is full"
                in run(*command, cwd=tmp_path, ok=False, preexec_fn=small_files_only).stderr
            )
        else:
            with subprocess.Popen(
                [ROOT / "run", *command],
                cwd=tmp_path,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            ) as first:
                assert any(stage in line for line in first.stderr)
                os.killpg(first.pid, signal.SIGSTOP)
                second = run(*command, cwd=tmp_path, ok=False)
                os.killpg(first.pid, signal.SIGKILL)
            assert "Another run is already working" in second.stderr
        assert_incomplete_but_never_wrong(tmp_path, undisturbed)
    run(*command, cwd=tmp_path)
    assert differing(outputs(tmp_path), undisturbed) == []
    assert not list(tmp_path.rglob("*.part"))
    run("verify", cwd=tmp_path)
