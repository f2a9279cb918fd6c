"""What Macs and Windows need, as far as Linux can show. docs/setup.md says what was really run."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from conftest import skip_outside_ci
from helpers import ROOT, run, write_cohort

ENVIRONMENTS = sorted(ROOT.glob("envs/*.yaml"))
# Windows lacks these modules and functions, and its default encoding is not UTF-8.
AS_WINDOWS = """
import os, sys
for name in ("fcntl", "resource", "pwd", "grp", "termios"):
    sys.modules[name] = None
for name in ("fork", "getuid", "geteuid", "killpg", "sched_getaffinity", "sysconf"):
    vars(os).pop(name, None)
"""


def python(code, *words, program=sys.executable, options=()):
    return subprocess.run(
        [program, *options, "-c", code, *map(str, words)],
        env=os.environ | {"PYTHONPATH": str(ROOT / "workflow")},
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def python39():
    candidates = [shutil.which("python3.9"), "/usr/bin/python3"]
    candidates += Path.home().glob(".pyenv/versions/3.9.*/bin/python")
    for found in filter(None, candidates):
        if Path(found).exists():
            answer = subprocess.run([found, "--version"], capture_output=True, text=True)
            if answer.stdout.startswith("Python 3.9."):
                return Path(found)
    return skip_outside_ci("needs python3.9 on the PATH")


def test_run_starts_with_python_39_and_a_plain_shell(python39, tmp_path):
    (tmp_path / "python3").write_text(f'#!/bin/sh\nexec "{python39}" "$@"\n')
    (tmp_path / "python3").chmod(0o700)
    (tmp_path / "dirname").symlink_to(shutil.which("dirname"))
    options = {"program": "/bin/sh", "env": os.environ | {"PATH": str(tmp_path)}}
    assert run(ROOT / "run", "--version", **options).stdout.startswith("valearn ")


def test_python_39_takes_every_step_of_a_first_set_up(python39, tmp_path):
    """The installers are stand-ins, which only note how they were called."""
    code = """
import os, subprocess, sys
from pathlib import Path
from valearn.cli.setup import driver, install_conda, locks, tools

def installer(command, **options):
    words = list(map(str, command))
    print(*words)
    if "cli.setup.install_conda" in words:
        Path(words[-2], "conda-meta").mkdir(parents=True)
    if "create" in words:
        made = Path(words[words.index("--prefix") + 1], "conda-meta")
        made.mkdir(parents=True)
        for pin in Path(words[-1]).read_text().split():
            (made / (pin.split("::")[-1].replace("=", "-") + ".json")).touch()
    return subprocess.CompletedProcess(command, 0, '[{"remote_max_retries": 9}]', "")

subprocess.run = installer
os.environ.update(VALEARN_TOOLS=sys.argv[1], PATH="", CONDA_EXE="")
driver.python_of("driver")
sys.platform = "darwin"
driver.python_of("test")
"""
    done = python(code, tmp_path, program=python39, options=["-s", "-B"])
    assert done.returncode == 0, done.stderr
    assert "py-rattler==0.25.0; python_version < '3.10'" in done.stdout
    assert re.search(r"conda env create .* --file \S+/test\.yaml", done.stdout)
    assert len(list(tmp_path.glob("*/ready"))) == 3


def test_shell_code_needs_nothing_that_macos_lacks():
    """Each rule has the same line, and the scripts are in the language of any `sh`."""
    rules = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    lines = re.findall(r"^ +shell:\s+(.*)", rules, re.MULTILINE)
    assert {re.sub(r"runner \w+", "runner RULE", line) for line in lines} == {
        """'python -I "$LAUNCHER" steps.runner RULE {threads} {log:q} <<< {params.job:q}'""",
        '"touch {output:q}"',
    }
    newer = r"\[\[|\$\{\w+[,^@\[]|&>>|\|&|;&|\b(declare|mapfile|readarray|coproc|shopt|wait -n)\b"
    gnu = r"\b(readlink|realpath|sed|stat|timeout|nproc|flock|date|mktemp)\b"
    for script in (ROOT / "run", *ROOT.glob("envs/*.sh")):
        subprocess.run(["/bin/sh", "-n", script], check=True)
        assert not re.search(f"{newer}|{gnu}", script.read_text()), script


def test_without_locks_every_environment_gets_the_same_versions():
    versions = defaultdict(set)
    for path in ENVIRONMENTS:
        wanted = dict(
            line.partition("=")[::2] for line in yaml.safe_load(path.read_text())["dependencies"]
        )
        assert {"python", "numpy", "pandas", "scipy"} <= wanted.keys(), path.name
        for name, version in wanted.items():
            assert version or name == "pip", f"{path.name} leaves {name} open"
            versions[name].add(version)
    for path in (*ROOT.glob("envs/*.requirements.txt"), *ROOT.glob("envs/*.sh")):
        for name, version in re.findall(r"([\w-]+)==(\S+)", path.read_text()):
            versions[name.lower()].add(version)
    assert {name: found for name, found in versions.items() if len(found) > 1} == {}


def test_an_intel_mac_gets_the_last_numba_built_for_it():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    mac = {"sys_platform": "darwin", "platform_machine": "x86_64"}
    own = [r for r in map(Requirement, listed) if not r.marker or r.marker.evaluate(mac)]

    def allowed(name, version):
        return all(version in each.specifier for each in own if each.name == name)

    assert allowed("numba", "0.62.1")
    assert allowed("llvmlite", "0.45.1")
    assert allowed("numpy", "2.3.5")
    assert not allowed("numba", "0.63.0")
    assert not [each for each in own if "slurm" in each.name]  # which needs NumPy 2.4


def test_a_clone_fits_on_the_disks_of_macs_and_windows():
    folders = ("benchmarks", "config", "docs", "envs", "profiles", "tests", "workflow")
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*")]
    assert len({str(path).casefold() for path in paths}) == len(paths)
    forbidden = re.compile(r'[<>:"\\|?*]|[ .]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
    assert [path for path in paths if forbidden.search(path.name)] == []


@pytest.mark.parametrize("entry", ["cli.setup.driver", "cli.main"])
def test_on_simulated_windows_the_command_explains_wsl(entry):
    code = f"from valearn.{entry} import main; sys.platform = 'win32'; sys.exit(main(['paper']))"
    done = python(AS_WINDOWS + code)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: On Windows")
    assert "wsl --install" in done.stderr


def test_on_simulated_windows_the_api_needs_no_posix_and_no_default_encoding(gonogo, tmp_path):
    trials = gonogo.trials[gonogo.trials["subject"] == "sim001"].assign(subject="Łucja")
    (tmp_path / "data").mkdir()
    trials.to_csv(tmp_path / "data/Łucja.csv", index=False)
    cohort = write_cohort(tmp_path, {"path": "data\\*.csv"})
    code = """
import valearn, warnings
warnings.filterwarnings("error", category=EncodingWarning, module="valearn")
trials = valearn.read(sys.argv[1]).trials
fits = valearn.fit(trials, ["rw", "go"])
valearn.compare(fits)
valearn.trialwise(valearn.simulate(trials, "go", fits), "go", fits)
print(ascii(list(fits["subject"])))
"""
    done = python(AS_WINDOWS + code, cohort, options=["-X", "warn_default_encoding"])
    assert done.stdout.strip() == ascii(["Łucja", "Łucja"]), done.stderr
