name: sim-selection
task: selection
simulate: {subjects: 34}
trials:
  path: trials.csv
participants: participants.csv
questionnaires:
  bisbas: {items: "bisbas_{n}", direction: high_is_true}
  spsrq: {items: "spsrq_{n}", direction: high_is_true}
