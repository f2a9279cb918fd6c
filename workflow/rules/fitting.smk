rule fit:
    """Fit every model to one batch of subjects."""
    input:
        request("fit-{batch}"),
        result("trials.tsv"),
    output:
        record("fit-{batch}"),
        part("fits-{batch}.tsv"),
    log:
        log_of("fit-{batch}"),
    conda:
        "../../envs/fit.yaml"
    threads: ALL_CORES
    params:
        launcher=launcher,
        settings=cohorts.settings("fit"),
    shell:
        JOB


rule fits:
    """Merge the batches."""
    input:
        request("fits"),
        cohorts.batches,
    output:
        record("fits"),
        result("fits.tsv"),
    log:
        log_of("fits"),
    conda:
        "../../envs/data.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("fits"),
    shell:
        JOB


rule evidence:
    """Integrated BIC and held-out prediction, under --thorough."""
    input:
        request("evidence"),
        result("trials.tsv"),
    output:
        record("evidence"),
        part("evidence.tsv"),
    log:
        log_of("evidence"),
    conda:
        "../../envs/fit.yaml"
    threads: ALL_CORES
    params:
        launcher=launcher,
        settings=cohorts.settings("evidence"),
    shell:
        JOB


rule select:
    """Compare the models."""
    input:
        request("select"),
        result("fits.tsv"),
        cohorts.if_step("evidence", *part("evidence.tsv")),
    output:
        record("select"),
        result("model_comparison.tsv"),
        numbers("select"),
    log:
        log_of("select"),
    priority: 8
    conda:
        "../../envs/fit.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("select"),
    shell:
        JOB


rule hierarchical:
    """Learn the population, and each subject's posterior under it."""
    input:
        request("hierarchical"),
        result("trials.tsv", "subjects.tsv", "model_comparison.tsv"),
        part("variables.json"),
    output:
        record("hierarchical"),
        result("hierarchical.tsv", "population.tsv", "population_effects.tsv"),
        part("population_curves.tsv"),
        numbers("hierarchical"),
    log:
        log_of("hierarchical"),
    priority: 5
    conda:
        "../../envs/fit.yaml"
    threads: SOME_CORES
    params:
        launcher=launcher,
        settings=cohorts.settings("hierarchical"),
    shell:
        JOB
