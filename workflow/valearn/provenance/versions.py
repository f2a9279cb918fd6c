"""Which code and packages made a result."""

import ast
import json
import platform
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import valearn
from valearn.base.files import digest, read_json, sha256, write_json
from valearn.base.locations import INSTALLED, PACKAGE, ROOT, cache_folder
from valearn.papers import paper_of

_checksum = cache(sha256)


def _modules_named(tree: ast.AST, package: str) -> Iterator[str]:
    """Those that a file imports. `{task}` and `{paper}` stand for a folder chosen at run time."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                base = resolve_name("." * level + (module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in names)
            case ast.Name(id="load_task"):
                yield "valearn.tasks.{task}.task"
            case ast.Attribute(attr="paper"):
                yield "valearn.papers.{paper}"
            case ast.Call(func=ast.Name(id="paper_module"), args=[_, ast.Constant(value=name)]):
                yield f"valearn.papers.{{paper}}.{name!s}"
            case ast.Call(func=ast.Name(id="task_module"), args=[_, ast.Constant(value=name)]):
                yield f"valearn.tasks.{{task}}.{name!s}"


@cache
def _import_graph() -> dict[str, Any]:
    """Each module's checksum and imports. Only files that changed since last time are parsed."""
    store = cache_folder("imports") / f"{digest(str(PACKAGE))[:16]}.json"
    parser = _checksum(Path(__file__))
    try:
        known = read_json(store)[parser]
    except (OSError, ValueError, KeyError):
        known = {}
    graph = {}
    for path in PACKAGE.rglob("[!.]*.py"):
        parts = ("valearn", *path.relative_to(PACKAGE).with_suffix("").parts)
        name = ".".join(parts).removesuffix(".__init__")
        graph[name] = known.get(name)
        if name not in known or known[name][0] != _checksum(path):
            imports = set(_modules_named(ast.parse(path.read_bytes(), path), ".".join(parts[:-1])))
            graph[name] = [_checksum(path), sorted(i for i in imports if i.startswith("valearn."))]
    if graph != known:
        with suppress(OSError):
            write_json(store, {parser: graph})
    return graph


@cache
def modules_of(rule: str, task: str) -> list[str]:
    """The step's module and all that it imports, since Snakemake sees no edit to those."""
    graph = _import_graph()
    paper = paper_of(task)
    seen = {"valearn"}
    waiting = [f"valearn.steps.{rule}"]
    while waiting:
        name = waiting.pop().format(task=task, paper=paper.name if paper else None)
        if name not in seen:
            seen.add(name)
            waiting.append(name.rpartition(".")[0])
            waiting += graph[name][1] if name in graph else []
    return sorted(seen & graph.keys() - {"valearn"})


def code_checksum(rule: str, task: str, assets: Iterable[str] = ()) -> str:
    """`assets` are patterns for the workflow's other files that the step reads."""
    modules = [_import_graph()[name][0] for name in modules_of(rule, task)]
    files = [path for pattern in assets for path in sorted(ROOT.glob(pattern))]
    return digest([*modules, *map(_checksum, files)])


@cache
def lock_checksum(environment: str) -> str:
    return digest([_checksum(path) for path in sorted((ROOT / "envs").glob(f"{environment}.*"))])


def _git(*arguments: str) -> str | None:
    if INSTALLED or not (ROOT / ".git").exists():
        return None
    try:
        command = ["git", "--no-optional-locks", "-C", str(ROOT), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


@cache
def code_version() -> dict[str, Any]:
    commit = _git("rev-parse", "HEAD")
    changes = _git("status", "--porcelain")
    for origin in PACKAGE.parent.glob("valearn-*.dist-info/direct_url.json"):
        commit = json.loads(origin.read_bytes()).get("vcs_info", {}).get("commit_id")
    uncommitted = None if changes is None else bool(changes)
    return {"version": valearn.__version__, "commit": commit, "uncommitted_changes": uncommitted}


def packages_present() -> dict[str, str]:
    """What this process's environment really holds, from conda and from pip."""
    from importlib import metadata  # slow to import, and only steps ask

    found = {"python": platform.python_version()}
    for path in Path(sys.prefix).glob("conda-meta/*.json"):
        name, version, build = path.stem.rsplit("-", 2)
        found[name] = f"{version} {build}"
    for package in metadata.distributions():
        if (package.read_text("INSTALLER") or "").strip() != "conda":
            found[package.name.lower()] = package.version
    return dict(sorted(found.items()))
