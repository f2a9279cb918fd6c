rule download:
    """Fetch pinned files into the folder that all runs share."""
    input:
        request("download"),
    output:
        record("download"),
    log:
        log_of("download"),
    conda:
        "../../envs/data.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("download"),
    shell:
        JOB


rule simulate:
    """Write a seeded cohort as ordinary CSV files."""
    input:
        request("simulate"),
    output:
        record("simulate"),
        "raw/{cohort}/trials.csv",
        "raw/{cohort}/participants.csv",
    log:
        log_of("simulate"),
    conda:
        "../../envs/data.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("simulate"),
    shell:
        JOB


rule preprocess:
    """Raw files to tidy trials and behavioural scores."""
    input:
        request("preprocess"),
        *cohorts.raw_data(),
    output:
        record("preprocess"),
        result("trials.tsv"),
        part("measures.tsv", "dropped.tsv", "origin.json"),
    log:
        log_of("preprocess"),
    priority: 9
    conda:
        "../../envs/data.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("preprocess"),
    shell:
        JOB


rule subjects:
    """Join the scores with the participants and their questionnaires."""
    input:
        request("subjects"),
        *cohorts.raw_data(),
        part("measures.tsv", "dropped.tsv"),
    output:
        record("subjects"),
        result("subjects.tsv", "exclusions.tsv", "flow.tsv"),
        part("items.tsv", "variables.json"),
    log:
        log_of("subjects"),
    priority: 9
    conda:
        "../../envs/data.yaml"
    params:
        launcher=launcher,
        settings=cohorts.settings("subjects"),
    shell:
        JOB
