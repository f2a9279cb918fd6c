# Scoring keys. `reversed` holds where a high answer means "true of me".
bisbas:
  range: [1, 4]
  reversed: [2, 22]
  scales:
    bis: [2, 8, 13, 16, 19, 22, 24]
    bas_drive: [3, 9, 12, 21]
    bas_fun_seeking: [5, 10, 15, 20]
    bas_reward_responsiveness: [4, 7, 14, 18, 23]
  sums:
    bas_total: [bas_drive, bas_fun_seeking, bas_reward_responsiveness]
  labels:
    bis: BIS
    bas_total: BAS
    bas_drive: BAS Drive
    bas_fun_seeking: BAS Fun Seeking
    bas_reward_responsiveness: BAS Reward Responsiveness

# The 48-item form. Short forms are numbered differently and need their own key, or totals.
spsrq:
  range: [0, 1]
  scales:
    sp: [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31, 33, 35, 37, 39, 41, 43, 45, 47]
    sr: [2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 42, 44, 46, 48]
  labels: {sp: SP, sr: SR}
