# Defaults. A cohort file can override any of them; docs/settings.md explains each.

seed: 2020
simulated: false

# Who is who. These name columns of the participants file.
predictor: age
covariates: []
groups: auto
traits: auto
questionnaires: {}
visits: []

exclude:
  subjects: []
  where: []

selection_rule: mean_aic
model_files: []
parameters: {}
batches: auto
effort: 1

recovery:
  subjects: 1000
  per_model: 100
calibration:
  pool: 2000

thorough: false
when_thorough:
  recovery:
    per_model: 1000
  calibration:
    pool: 20000

# A cohort takes the section of its own task, and overrides it without the prefix.
tasks:
  gonogo:
    likelihood: printed
    compare_likelihoods: false
    models: [rw, go, pav, go_pav, rho, go_rho, pav_rho, go_pav_rho, go_pav_rho2]
    cue_types: {}
    age_groups: {Children: 0, Adolescents: 13, Adults: 18}
    robustness:
      # Each option lists the settings it changes. The paper's own comes first.
      refit:
        likelihood:
          authors_code: {likelihood: authors_code}
          printed: {likelihood: printed}
        priors:
          default: {}
          wide:
            parameters:
              go_bias: {prior: {normal: [0, 3]}}
              pav_bias: {prior: {gamma: [1.5, 10]}}
              rho: {prior: {gamma: [1.5, 10]}}
              rho_reward: {prior: {gamma: [1.5, 10]}}
              rho_punishment: {prior: {gamma: [1.5, 10]}}
      vary:
        model: [go_pav_rho, go_pav_rho2, go_pav_rho_alpha2, rho_alpha2]
        scale: [raw, log]
        errors: [classical, hc3]
        subjects: [all, few_lost]
        rule: [median_aic, mean_aic]
      many_lost: 0.1

  selection:
    models: [random, one_rate, two_rate]
    q0: 0.5
    reward_probabilities: {A: 0.8, B: 0.2, C: 0.7, D: 0.3, E: 0.6, F: 0.4}
    block_length: 60
    criterion: {A: 0.6, C: 0.55}
    robustness:
      refit:
        q0:
          half: {q0: 0.5}
          zero: {q0: 0}
        bounds:
          default: {}
          narrow:
            parameters:
              beta: {bounds: [0.05, 2]}
      vary:
        criterion: [exclude, keep]
        ties: [neither, approach, avoidance]
        unidentified: [keep, drop]
