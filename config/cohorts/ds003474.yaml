name: ds003474
task: selection
download: ds003474
trials:
  format: ds003474 # BIDS events that hold EEG markers, not one row per trial
  path: sub-*/eeg/*_events.tsv
participants:
  path: participants.tsv
  values: {sex: {1: female, 2: male}}
traits: [BDI, STAI]
