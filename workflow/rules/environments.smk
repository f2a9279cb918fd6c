# Not part of the workflow: the command runs it once, alone, to create every environment.


rule environment:
    output:
        "{name}.ready",
    log:
        "{name}.log",
    conda:
        lambda wildcards: f"../../envs/{wildcards.name}.yaml"
    shell:
        "touch {output:q}"
