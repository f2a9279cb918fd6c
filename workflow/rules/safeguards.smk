# Snakemake decides what runs. These hooks add what it cannot see, and keep users' files safe.
import atexit
import os
import sys
from functools import cache

from filelock import FileLock, Timeout
from snakemake.io import IOFile

from valearn.base.errors import InputError
from valearn.base.text import listed
from valearn.provenance import conflicts, custody
from valearn.provenance.console import plain_errors, tell
from valearn.provenance.faults import find_faults
from valearn.provenance.recipe import PLAN_STEPS
from valearn.provenance.records import (
    downstream,
    intact,
    read_records,
    record_label,
    state_folder,
)

STARTED = set()


def is_given(option):
    """Snakemake takes an option's first letters for the whole."""
    return any(len(word) > 5 and option.startswith(word) for word in sys.argv)


def lock_folder():
    """Snakemake's lock outlives a killed run. Ours does not, so it shows when that one is stale."""
    lock = FileLock(state_folder(OUT) / "run.lock", blocking=False, mode=0o666)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            "Another run is already working in this output folder. "
            "Wait for it to end, or give this run its own folder with --out."
        ) from None
    # The only reference: a lock that outlives Python's modules prints an error as it goes.
    atexit.register(lock.release)
    custody.clear_locks(OUT)


def outputs_of(cohort, step):
    wildcards = {"cohort": cohort, "batch": step.split("-")[-1]}
    declared = steps_of(cohort)[step]
    return [str(file.apply_wildcards(wildcards)) for file in declared.output]


def set_aside_stale_plan(cohort):
    """Only the plan command makes it anew, and a run with nothing to do calls no hook."""
    records = intact(read_records(OUT, cohort))
    if RECIPES[cohort].is_planning or not records.keys() & PLAN_STEPS:
        return
    stale = downstream(records, {fault.step for fault in faults_of(cohort)})
    if stale.intersection(PLAN_STEPS):
        custody.set_aside(OUT, cohort, PLAN_STEPS, ())
        tell(f"{cohort}: its outdated plan is put away. `plan` makes a new one.")


@plain_errors()
def admit_run():
    """Called once all rules are known, and before Snakemake touches anything."""
    cohorts = [recipe.cohort for recipe in RECIPES.values() if recipe.cohort]
    for cohort in cohorts:
        sources = RECIPES[cohort.name].sources
        conflicts.refuse_sources_among_outputs(cohort, sources, OUT, cohorts)
        conflicts.refuse_other_study(cohort, sources, OUT)
    if workflow.output_settings.dryrun:
        return
    if is_given("--no-hooks"):
        raise InputError("Leave out --no-hooks: the hooks keep your own files safe.")
    lock_folder()
    for cohort in cohorts:
        set_aside_stale_plan(cohort.name)
    if is_given("--delete-all-output"):  # it calls no hook
        for name in RECIPES:
            for step in steps_of(name):
                custody.keep_strangers(OUT, name, outputs_of(name, step))


@cache
def faults_of(cohort):
    records = read_records(OUT, cohort)
    return find_faults(OUT, cohort, records, steps_of(cohort), RECIPES[cohort])


def snakemake_remembers(label, record):
    """Whether its metadata hold the recorded params, so that it will see a change itself."""
    params = workflow.persistence.params(IOFile(label)) or []
    return (
        repr(record["settings"]) in params
        and repr(record["code"]["checksum"]) in params
    )


@cache
@plain_errors()
def force_mismatches():
    """Force the steps whose records show a change that Snakemake's triggers would miss.

    Input functions call this, because Snakemake has no hook between making its DAG and using it.
    """
    if not workflow.is_main_process:
        return
    for cohort in RECIPES:
        records = read_records(OUT, cohort)
        for step in steps_of(cohort):
            faults = [fault for fault in faults_of(cohort) if fault.step == step]
            label = record_label(cohort, step)
            if step not in records and any(
                map(os.path.exists, outputs_of(cohort, step))
            ):
                workflow.dag.forcefiles.add(label)  # such a file is no result
            if not faults or step not in records:
                continue
            only_params = all(fault.in_params for fault in faults)
            if not (only_params and snakemake_remembers(label, records[step])):
                workflow.dag.forcefiles.add(label)
            if workflow.dryrun:
                causes = [f"{fault.what} ({fault.kind})" for fault in faults]
                tell(f"{cohort}: {step} is out of date: {listed(causes)}")


@plain_errors()
def clear_the_way():
    if workflow.touch:
        raise InputError("Leave out --touch: only running a step brings it up to date.")
    # Else Snakemake deletes whatever lies at a failed step's outputs. Steps write to drafts,
    # so that could only be a user's file.
    workflow.execution_settings.keep_incomplete = True
    for cohort, recipe in RECIPES.items():
        jobs = [
            job
            for job in workflow.dag.needrun_jobs()
            if job.wildcards.get("cohort") == cohort
        ]
        records = intact(read_records(OUT, cohort))
        steps = {Path(job.output[0]).stem for job in jobs}
        steps |= downstream(records, {fault.step for fault in faults_of(cohort)})
        steps |= records.keys() - steps_of(cohort)
        paths = [str(file) for job in jobs for file in (*job.output, *job.log)]
        custody.set_aside(OUT, cohort, steps, paths)
        if recipe.cohort:
            conflicts.remember_cohort_file(recipe.cohort, OUT)
        STARTED.add(cohort)


def clear_latecomers(cohort, paths):
    """For files saved during a run. Snakemake works out a job's params anew as it starts it.

    On a cluster it does so again on the node, after the wait in the queue.
    """
    if cohort in STARTED or not workflow.is_main_process:
        custody.keep_strangers(OUT, cohort, paths)


@plain_errors()
def discard_replaced():
    for cohort in RECIPES:
        wanted = steps_wanted(cohort)
        if set(wanted) <= read_records(OUT, cohort).keys():
            replaced = wanted if RECIPES[cohort].is_planning else None
            custody.discard_outdated(OUT, cohort, replaced)


onstart:
    clear_the_way()


onsuccess:
    discard_replaced()
