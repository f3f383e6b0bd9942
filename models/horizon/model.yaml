format_version: 1
family: horizon
threshold: 0.8
trained_on: 80000 rendered crops and 8000 rendered frames
logit_bias: 0.0
