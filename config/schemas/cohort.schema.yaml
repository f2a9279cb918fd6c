$schema: https://json-schema.org/draft/2020-12/schema
description: A cohort file, and the defaults in config.yaml. docs/settings.md explains each option.
type: object
additionalProperties: false

$defs:
  text: {type: string, minLength: 1, maxLength: 1000}
  format: {enum: [table, bids, events]} # each task adds its own
  names: {type: array, items: {$ref: "#/$defs/text"}}
  names_or_auto: {type: [array, string], items: {$ref: "#/$defs/text"}, pattern: "^auto$"}
  mapping: {type: object, additionalProperties: {type: string}}
  share: {type: number, minimum: 0, maximum: 1}
  pair: {type: array, items: {type: number}, minItems: 2, maxItems: 2}
  items: {type: array, items: {type: integer, minimum: 1}, uniqueItems: true}
  size: {type: integer, minimum: 10, maximum: 100000}
  codes: {type: object, additionalProperties: {$ref: "#/$defs/mapping"}}
  rows: {type: object, additionalProperties: {type: array, items: {type: string}}}
  expressions: {type: object, additionalProperties: {$ref: "#/$defs/text"}}
  trials_source:
    type: [object, string]
    additionalProperties: false
    required: [path]
    properties:
      format: {$ref: "#/$defs/format"}
      path: {$ref: "#/$defs/text"}
      task: {$ref: "#/$defs/names"}
      encoding: {$ref: "#/$defs/text"}
      sheet: {$ref: "#/$defs/text"}
      header: {$ref: "#/$defs/names", minItems: 1}
      columns: {$ref: "#/$defs/mapping"}
      set: {$ref: "#/$defs/mapping"}
      derive: {$ref: "#/$defs/expressions"}
      extract: {$ref: "#/$defs/mapping"}
      values: {$ref: "#/$defs/codes"}
      keep_rows: {$ref: "#/$defs/rows"}
      drop_rows: {$ref: "#/$defs/rows"}
      events:
        type: object
        additionalProperties: false
        required: [stimulus, response]
        properties:
          column: {$ref: "#/$defs/text"}
          stimulus: {$ref: "#/$defs/names"}
          response: {$ref: "#/$defs/names"}
          feedback: {$ref: "#/$defs/names"}
  participants_file:
    type: [object, string]
    additionalProperties: false
    required: [path]
    properties:
      path: {$ref: "#/$defs/text"}
      encoding: {$ref: "#/$defs/text"}
      sheet: {$ref: "#/$defs/text"}
      header: {$ref: "#/$defs/names", minItems: 1}
      columns: {$ref: "#/$defs/mapping"}
      derive: {$ref: "#/$defs/expressions"}
      extract: {$ref: "#/$defs/mapping"}
      values: {$ref: "#/$defs/codes"}
  questionnaire:
    type: object
    additionalProperties: false
    properties:
      path: {$ref: "#/$defs/text"}
      encoding: {$ref: "#/$defs/text"}
      sheet: {$ref: "#/$defs/text"}
      columns: {$ref: "#/$defs/mapping"}
      extract: {$ref: "#/$defs/mapping"}
      items: {type: string, pattern: '\{n\}'}
      first_item: {type: integer}
      totals: {$ref: "#/$defs/mapping"}
      answers: {$ref: "#/$defs/mapping"}
      direction: {enum: [high_is_true, low_is_true, keyed]}
      max_missing: {$ref: "#/$defs/share"}
      key:
        type: object
        additionalProperties: false
        required: [range, scales]
        properties:
          range: {$ref: "#/$defs/pair"}
          reversed: {$ref: "#/$defs/items"}
          scales:
            type: object
            minProperties: 1
            additionalProperties: {$ref: "#/$defs/items", minItems: 1}
          sums: {type: object, additionalProperties: {$ref: "#/$defs/names"}}
          labels: {$ref: "#/$defs/mapping"}

properties:
  name:
    type: string
    pattern: '^[A-Za-z0-9][A-Za-z0-9_-]{0,63}\Z'
    description: Use up to 64 plain letters, digits, - and _, because it names folders.
  task: {$ref: "#/$defs/text"}
  title: {$ref: "#/$defs/text"}
  credit: {$ref: "#/$defs/text"}
  download:
    type: [object, string]
    additionalProperties: false
    required: [url, checksums]
    properties:
      url: {type: string, pattern: "^https?://"}
      checksums: {$ref: "#/$defs/text"}
  simulate:
    type: object
    additionalProperties: false
    required: [subjects]
    properties:
      subjects: {type: integer, minimum: 1, maximum: 50000}
      crossover: {type: object, additionalProperties: {type: number}}
  trials: {type: array, minItems: 1, items: {$ref: "#/$defs/trials_source"}}
  participants: {type: array, items: {$ref: "#/$defs/participants_file"}}
  seed: {type: integer, minimum: 0}
  simulated: {type: boolean}
  predictor: {$ref: "#/$defs/text"}
  covariates: {$ref: "#/$defs/names"}
  groups: {$ref: "#/$defs/names_or_auto"}
  traits: {$ref: "#/$defs/names_or_auto"}
  questionnaires: {type: object, additionalProperties: {$ref: "#/$defs/questionnaire"}}
  visits: {$ref: "#/$defs/names"}
  conditions: {$ref: "#/$defs/names"}
  accept: {type: object, additionalProperties: {$ref: "#/$defs/names"}}
  exclude:
    type: object
    additionalProperties: false
    properties:
      subjects: {$ref: "#/$defs/names"}
      min_trials: {type: integer, minimum: 1}
      rt_below: {type: number}
      rt_above: {type: number}
      where:
        type: array
        items:
          type: object
          additionalProperties: false
          required: [column]
          properties:
            column: {$ref: "#/$defs/text"}
            below: {type: number}
            above: {type: number}
            equals: {type: array, items: {type: string}}
            reason: {$ref: "#/$defs/text"}
  hypotheses:
    type: array
    maxItems: 50
    items:
      type: object
      additionalProperties: false
      required: [outcome, effect]
      properties:
        outcome: {$ref: "#/$defs/text"}
        effect: {$ref: "#/$defs/text"}
  selection_rule: {enum: [mean_aic, median_aic, mean_bic]}
  models: {$ref: "#/$defs/names", minItems: 1, uniqueItems: true}
  model_files: {$ref: "#/$defs/names"}
  parameters:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        bounds: {$ref: "#/$defs/pair"}
        prior:
          type: object
          maxProperties: 1
          additionalProperties: false
          properties:
            beta: {$ref: "#/$defs/pair", items: {type: number, minimum: 1}}
            gamma: {$ref: "#/$defs/pair", items: {type: number, exclusiveMinimum: 0}}
            normal: {$ref: "#/$defs/pair", prefixItems: [{}, {exclusiveMinimum: 0}]}
  batches: {type: [integer, string], minimum: 1, maximum: 1000, pattern: "^auto$"}
  effort: {type: integer, minimum: 1, maximum: 100}
  recovery:
    type: object
    additionalProperties: false
    properties:
      subjects: {$ref: "#/$defs/size"}
      per_model: {$ref: "#/$defs/size"}
  calibration:
    type: object
    additionalProperties: false
    properties:
      pool: {$ref: "#/$defs/size"}
  thorough: {type: boolean}
  when_thorough: {$ref: "#"}
  robustness:
    type: object
    additionalProperties: false
    properties:
      refit:
        type: object
        additionalProperties: {type: object, minProperties: 1, additionalProperties: {$ref: "#"}}
      rivals: {$ref: "#/$defs/names"}
      vary:
        type: object
        additionalProperties: false
        properties:
          model: {$ref: "#/$defs/names", minItems: 1}
