"""Time each function of the API on one cohort, in a process whose memory is its own."""

import json
import sys

import valearn
from benchmarks.speed import timed
from valearn.steps.runner import peak_memory_mb

if __name__ == "__main__":
    seconds = {}
    data, seconds["read"] = timed(valearn.read, sys.argv[1])
    model = "go_pav_rho" if "cue" in data.trials else "two_rate"
    fits, seconds["fit"] = timed(valearn.fit, data.trials)
    seconds["compare"] = timed(valearn.compare, fits)[1]
    seconds["simulate"] = timed(valearn.simulate, data.trials, model, fits)[1]
    seconds["trialwise"] = timed(valearn.trialwise, data.trials, model, fits)[1]
    seconds["posteriors"] = timed(valearn.posteriors, data.trials, model)[1]
    own = fits[fits["model"] == model].drop_duplicates("subject").merge(data.subjects, on="subject")
    seconds["effects"] = timed(valearn.effects, own, ["aic", "pseudo_r2"], "age")[1]
    print(json.dumps(seconds | {"peak MB": peak_memory_mb()}))
