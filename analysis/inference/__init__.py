"""The jackknife, baselines, Holm's correction and power, with no knowledge of protocols."""
