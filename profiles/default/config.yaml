# Snakemake reads this by itself, so plain `snakemake` behaves as the valearn command does.
software-deployment-method: conda
rerun-incomplete: true
scheduler: greedy
nolock: true # the workflow takes a lock of its own, which a killed run does not leave behind
rerun-triggers: [mtime] # each step's request is renewed when its record is out of date
