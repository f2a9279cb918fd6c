"""The command line."""

import argparse
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import valearn
from valearn.base.errors import InputError, did_you_mean
from valearn.base.files import explained
from valearn.base.locations import PROGRAM
from valearn.cli import develop
from valearn.cli.setup.tools import refuse_windows

_COMMANDS = {
    "paper": "reproduce Raab & Hartley (2020), and audit Aberg et al. (2016)",
    "cohort": "run the whole chain on cohort files or built-in cohorts",
    "init": "look at your files and write a cohort file",
    "check": "validate a cohort, with no fitting",
    "plan": "simulate studies, to find how many subjects and trials an effect needs",
    "trace": "show where a number, figure or table came from",
    "verify": "check that results match their record",
    "export": "write an RO-Crate for OSF or Zenodo",
    "test": "run the tests; further words go to pytest",
    "lint": "check the code's style and types",
    "bench": "run the benchmarks; see `bench --help`",
}


def _cores(text: str) -> str:
    if text != "all" and not (text.isdigit() and int(text) > 0):
        raise argparse.ArgumentTypeError("give a number from 1 up, or 'all'")
    return text


def _add_plan_options(plan: argparse.ArgumentParser) -> None:
    """The values stay text, for spec/plan.py to check."""
    group = plan.add_argument_group("the study", argument_default=argparse.SUPPRESS)
    add = group.add_argument
    add("--parameter", required=True, metavar="NAME", help="the one that the effect is on")
    add("--design", help="groups (the default), paired or correlation")
    add("--size", help="d, dz or r of the true parameter (default: 0.5, 0.5 or 0.3)")
    add("--subjects", nargs="+", metavar="N", help="in all (default: six that suit the size)")
    add("--length", nargs="+", metavar="X", help="multiples of the cohort's trials (default: 1)")
    add("--correlation", metavar="R", help="between paired conditions (default: 0.5)")
    add("--model", metavar="NAME", help="default: the standard one, if it has the parameter")
    add("--phase", help="selection task: train (the default) or test")
    add("--studies", metavar="N", help="of each sample size (default: 1000; 5000 with size 0)")


def _parser() -> argparse.ArgumentParser:
    # With no default here, an option may come before or after the command.
    shared = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    shared.add_argument(
        "--out", type=Path, metavar="DIR", help="the folder for results (default: this one)"
    )
    shared.add_argument("--cores", type=_cores, metavar="N", help="how many to use (default: all)")
    shared.add_argument("--until", choices=["fits"], help="stop after the per-subject fits")
    shared.add_argument(
        "--thorough", action="store_true", help="larger simulations, and all models"
    )
    shared.add_argument("--slurm", action="store_true", help="send the jobs to a Slurm cluster")
    parser = argparse.ArgumentParser(
        PROGRAM,
        parents=[shared],
        description="With no command, runs the whole chain on two simulated cohorts.",
        epilog="Whatever follows -- goes to Snakemake.",
    )
    parser.add_argument("--version", action="version", version=f"valearn {valearn.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    own = {
        name: commands.add_parser(name, help=text, description=text, parents=[shared])
        for name, text in _COMMANDS.items()
    }
    own["cohort"].add_argument("cohorts", nargs="+", metavar="NAME_OR_YAML")
    own["init"].add_argument(
        "path", type=Path, metavar="PATH", help="a folder of task output, or one file"
    )
    for name in ("check", "plan", "trace", "export"):
        own[name].add_argument("cohort", metavar="COHORT", help="its name, or its cohort file")
    _add_plan_options(own["plan"])
    own["trace"].add_argument("target", metavar="ID_OR_FILE")
    own["verify"].add_argument(
        "cohorts", nargs="*", metavar="COHORT", help="default: all in the folder"
    )
    own["verify"].add_argument(
        "--rerun", action="store_true", help="also recompute everything, and compare"
    )
    own["export"].add_argument(
        "--with-subjects",
        action="store_true",
        help="include tables with a row per subject or trial",
    )
    own["export"].add_argument("--with-raw", action="store_true", help="include the raw files too")
    return parser


def _dispatch(words: list[str]) -> int:
    refuse_windows()
    if words and words[0] in develop.COMMANDS:
        return develop.run(words[0], words[1:])
    if words and not words[0].startswith("-") and words[0] not in _COMMANDS:
        hint = (
            did_you_mean(words[0], _COMMANDS)
            or f" To analyse a cohort, use `{PROGRAM} cohort {words[0]}`."
        )
        raise InputError(f"There is no command '{words[0]}'.{hint}")
    split = words.index("--") if "--" in words else len(words)
    given: dict[str, Any] = vars(_parser().parse_args(words[:split]))
    gc.set_threshold(1_000_000)  # a command makes little garbage, and looking for it is slow
    # Imported here, where Ctrl-C is caught and --help need not wait.
    from valearn.cli.analyse import analyse
    from valearn.cli.workflow import Options
    from valearn.config.cohort import SIMULATED

    out = given.get("out", Path()).absolute()
    command = given["command"]
    options = Options(
        given.get("cores", "all"), given.get("until"), "slurm" in given, words[split + 1 :]
    )
    if command in (None, "paper", "cohort"):
        cohorts = given.get("cohorts") or (["raab2020"] if command else SIMULATED)
        return analyse(cohorts, out, options, "thorough" in given, audit=command == "paper")
    if command in develop.COMMANDS:
        raise InputError(f"Put `{command}` first, before any option.")
    # Imported on demand, because some need slow libraries.
    return int(import_module(f"valearn.cli.{command}").run(given, out, options))


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return _dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except BrokenPipeError:
        return 1
    except (InputError, OSError) as error:
        sys.stdout.flush()
        print(f"Error: {explained(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped. Run the same command again to resume.", file=sys.stderr)
        return 130
