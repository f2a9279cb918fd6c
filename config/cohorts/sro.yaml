name: sro
task: selection
download: sro
trials:
  path: Data/Retest_02-16-2019/Individual_Measures/probabilistic_selection.csv.gz
  columns:
    subject: worker_id
    phase: exp_stage
    trial: trial_num
    left: condition
    right: condition
    choice: key_press
    reward: feedback # `correct` is the better option, whatever it paid
  extract: {left: '^(\d+)_', right: '_(\d+)$'}
  values:
    left: {80: A, 20: B, 70: C, 30: D, 60: E, 40: F}
    right: {80: A, 20: B, 70: C, 30: D, 60: E, 40: F}
    choice: {37: left, 39: right, -1: missed}
questionnaires:
  bisbas:
    path: Data/Retest_02-16-2019/Individual_Measures/bis_bas_survey.csv.gz
    columns: {subject: worker_id, item: question_num, answer: response}
    first_item: 2
    direction: keyed
