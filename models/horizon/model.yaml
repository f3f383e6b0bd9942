format_version: 1
family: horizon
threshold: 0.85
trained_on: 90000 rendered crops and 8000 rendered frames, mixed with 753 model-labelled
  photographs
logit_bias: 0.0
