"""The commands for working on valearn itself, which need a clone."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from valearn.base.errors import InputError
from valearn.base.locations import INSTALLED, ROOT
from valearn.cli.setup.driver import python_of
from valearn.cli.setup.environments import ensure_environments
from valearn.cli.setup.tools import tool_environment

COMMANDS = ("test", "lint", "bench")
_NEED_STATISTICS = {"rates", "likings", "errors"}  # parts of `bench` that use statsmodels
_LINTERS = (
    "ruff check .",
    "ruff format --check .",
    "mypy",
    "lint-imports",
    "snakefmt --check Snakefile workflow/rules",
    "snakemake --lint",
)


def run(command: str, arguments: Sequence[str]) -> int:
    if INSTALLED:
        raise InputError(f"`{command}` needs a clone of the repository: use ./run {command} there.")
    is_light = command == "bench" and not _NEED_STATISTICS.intersection(arguments)
    python = Path(sys.executable) if is_light else python_of("test")
    environment = tool_environment(ensure_environments()) | {"PYTHONNOUSERSITE": "1"}
    environment["PYTHONPATH"] = str(ROOT / "workflow")
    os.chdir(ROOT)
    if command == "lint":
        lines = [line.split() for line in _LINTERS]
        return max(
            subprocess.call([python.with_name(tool), *rest], env=environment)
            for tool, *rest in lines
        )
    start = (
        ["pytest", "-n", "auto", "--maxprocesses", "4", "--dist", "loadgroup"]
        if command == "test"
        else ["benchmarks"]
    )
    os.execve(python, [str(python), "-m", *start, *arguments], environment)
