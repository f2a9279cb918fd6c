# What the rules call to name their files, settings and code.
import json
import os
import time
from functools import cache

from valearn.base.locations import LAUNCHER, tools_folder
from valearn.config.cohort import AUDIT
from valearn.config.sources import may_give_conditions
from valearn.config.yaml_file import read_shipped
from valearn.papers import paper_of
from valearn.provenance.conflicts import cohort_file_key
from valearn.provenance.console import plain_errors
from valearn.provenance.recipe import PLAN_STEPS, recipes_for
from valearn.provenance.records import record_label
from valearn.provenance.versions import code_checksum, code_version, lock_checksum
from valearn.tasks import TASK_FOLDERS

OUT = Path.cwd()
with plain_errors():
    # Checks the defaults and each cohort file against config/schemas/.
    RECIPES = recipes_for(config, OUT)

os.environ.update(LAUNCHER=str(LAUNCHER))  # for the shell lines
# Else glibc hands each freed array back to the system, which must clear it for the next.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 * 2**20))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(128 * 2**20))
# Plain `snakemake` shares the environments of the valearn command.
if not workflow.deployment_settings.conda_prefix:
    workflow.deployment_settings.conda_prefix = tools_folder() / "envs"

# Steps that run side by side share the cores; those that are mostly fits take them all.
ALL_CORES = workflow.resource_settings.cores or 8
SOME_CORES = max(1, ALL_CORES // 3)
# Snakemake reads each input once per output. More go by their folder, and the records name them.
MOST_FILES_NAMED = 500


def result(*names):
    return [f"results/{{cohort}}/{name}" for name in names]


def intermediate(*names):
    """Tables that only pass between steps."""
    return result(*(f"parts/{name}" for name in names))


def numbers(*steps):
    return intermediate(*(f"{step}.numbers.tsv" for step in steps))


def record(step):
    return record_label("{cohort}", step)


def log_of(step):
    return f"logs/{{cohort}}/{step}.log"


def cohorts_where(holds):
    """A wildcard constraint, for a rule that only some cohorts have."""
    names = [name for name, recipe in RECIPES.items() if holds(recipe.settings)]
    return "|".join(names) or "(?!)"


def needs_null_pool(settings):
    paper = paper_of(settings["task"])
    return settings["name"] != AUDIT and paper and paper.needs_null_pool


def refit_cores(wildcards):
    """Beside `calibrate`, a job that waited for all the cores would come last."""
    busy = needs_null_pool(RECIPES[wildcards.cohort].settings)
    return SOME_CORES if busy else ALL_CORES


def is_made(file):
    return any(rule.is_producer(file) for rule in workflow.rules)


def if_made(files):
    """These inputs, for the cohorts that have the rule which writes them."""
    return lambda wildcards: list(filter(is_made, expand(files, **wildcards)))


def batches_of(cohort):
    return range(RECIPES[cohort].settings["batches"])


@cache
def steps_of(cohort):
    """Each step that the cohort has, with its rule."""
    steps = {}
    for declared in workflow.rules:
        names = [declared.name]
        if "batch" in declared.wildcard_names and cohort != AUDIT:
            names = [f"{declared.name}-{batch}" for batch in batches_of(cohort)]
        for step in names:
            if declared.is_producer(record_label(cohort, step)):
                steps[step] = declared
    return steps


def steps_wanted(cohort):
    """Those that this run is for: the plan with what it needs, or all but the plan."""
    if not RECIPES[cohort].is_planning:
        return [step for step in steps_of(cohort) if step not in PLAN_STEPS]
    needed = ("download", "simulate", "preprocess", "fit", "fits", *PLAN_STEPS)
    return [step for step, own in steps_of(cohort).items() if own.name in needed]


def every_record(wildcards):
    force_mismatches()
    return [record_label(name, step) for name in RECIPES for step in steps_wanted(name)]


def resolved(names, cohort):
    """Among the names, a function of the cohort's settings stands for those that it returns."""
    found = []
    for name in names:
        if callable(name):
            found += resolved(name(RECIPES[cohort].settings), cohort)
        else:
            found.append(name)
    return list(dict.fromkeys(found))


def as_input(source, cohort):
    """The file by which Snakemake knows a source, or None if it could not cope with it."""
    if source.pinned:  # the downloads are shared by all runs, so no job may own them
        return record_label(cohort, "download")
    if source.label.startswith("raw/"):
        return source.label
    return as_own_input(source.path, cohort)


def as_own_input(path, cohort):
    path = os.path.abspath(path)
    if "{" in path or os.stat(path).st_mtime > time.time():
        return None
    folder = RECIPES[cohort].cohort.file.parent
    if folder.is_relative_to(OUT) or OUT.is_relative_to(folder):  # they move together
        path = os.path.relpath(os.path.realpath(path))
    return ancient(path)  # its bytes count, and its time stamp does not


def raw_files(*roles):
    """The cohort's own files: "trials", "participants", "questionnaires" or "models"."""

    def files(wildcards):
        force_mismatches()
        cohort = wildcards.cohort
        sources = RECIPES[cohort].sources_for(resolved(roles, cohort))
        sources.pop("download", None)  # that step brings them into being
        inputs = []
        for own in sources.values():
            if len(own) > MOST_FILES_NAMED and own[0].label.startswith("input/"):
                paths = [os.path.abspath(source.path) for source in own]
                inputs.append(as_own_input(os.path.commonpath(paths), cohort))
            else:
                inputs += [as_input(source, cohort) for source in own]
        return list(filter(None, dict.fromkeys(inputs)))

    files.names = roles
    return files


def settings(*names):
    """The settings that a step sees. It can read no other."""

    def values(wildcards):
        own = resolved(values.names, wildcards.cohort)
        return RECIPES[wildcards.cohort].settings_for(own)

    values.names = ("name", "task", *names)
    return values


@cache
def settings_of_task(task):
    """What each setting in the task's own schema affects, or None if that does not say."""
    folder = next(folder for folder in TASK_FOLDERS if folder.name == task)
    own = read_shipped(folder / "schema.yaml").get("properties", {})
    shared = read_shipped("schemas/cohort.schema.yaml")["properties"]
    return {name: own[name].get("affects") for name in own if name not in shared}


def task_settings(kind):
    """Those of the task's own settings that are marked `affects: KIND`, or not at all."""

    def names(settings):
        affects = settings_of_task(settings["task"])
        return [name for name in affects if affects[name] in (kind, None)]

    return names


def code_of(step, *assets):
    """A checksum of steps/STEP.py, all that it imports, and these files of the workflow."""

    def checksum(wildcards):
        return code_checksum(step, RECIPES[wildcards.cohort].settings["task"], assets)

    checksum.assets = assets
    return checksum


def job_description(wildcards, input, output):
    """The rule's declarations, as JSON for steps/runner.py."""
    cohort = wildcards.cohort
    recipe = RECIPES[cohort]
    step = Path(output[0]).stem
    declared = steps_of(cohort)[step]
    clear_latecomers(cohort, [*output, log_of(step).format(cohort=cohort)])
    roles = (
        resolved(declared.input.raw.names, cohort)
        if "raw" in declared.input.keys()
        else []
    )
    raw = set(input.get("raw", []))
    environment = Path(str(declared.conda_env)).stem
    doing = declared.docstring.splitlines()[0].rstrip(".")
    record = {
        "step": step,
        "rule": declared.name,
        "doing": doing[0].lower() + doing[1:],
        "steps": steps_wanted(cohort),
        "declared": {
            "settings": resolved(declared.params.settings.names, cohort),
            "raw": roles,
            "assets": declared.params.code.assets,
        },
        "settings": declared.params.settings(wildcards),
        "options": recipe.cohort.overrides if recipe.cohort else {},
        "cohort_file": cohort_file_key(recipe.cohort, OUT) if recipe.cohort else None,
        "code": code_version() | {"checksum": declared.params.code(wildcards)},
        "environment": {"name": environment, "lock": lock_checksum(environment)},
    }
    description = {
        "record": record,
        "sources": recipe.sources_for(roles),
        "inputs": [file for file in input if file not in raw],
        "outputs": output[1:],
    }
    return json.dumps(description, default=vars)


def if_excluding_by_rule(*names):
    """An exclusion rule may name a column of the participants."""
    return lambda settings: names if settings["exclude"]["where"] else ()


def if_giving_conditions(*names):
    """A participants file may say which condition each visit was in."""

    def needed(settings):
        sources = RECIPES[settings["name"]].sources
        return names if may_give_conditions(settings, sources) else ()

    return needed


PEOPLE = (
    "participants",
    "questionnaires",
    "predictor",
    "covariates",
    "groups",
    "traits",
)
DESIGN = task_settings("design")
MODELS = ("models", "model_files", "parameters", task_settings("models"))
FITTING = (*MODELS, "effort")
SIMULATING = (*FITTING, DESIGN, "seed")
TEMPLATES = ("manuscript/*.typ", "manuscript/word_styles.xml", "config/references.bib")
WRITING = (
    *SIMULATING,
    task_settings("subjects"),
    "title",
    "download",
    "simulate",
    "hypotheses",
    "conditions",
    "new_cues_each_block",
    "credit",
    "selection_rule",
    "robustness",
)


wildcard_constraints:
    cohort=cohorts_where(lambda settings: settings["name"] != AUDIT),
    batch=r"\d+",
