name: sim-gonogo
task: gonogo
simulate: {subjects: 61}
trials:
  path: trials.csv
participants: participants.csv
