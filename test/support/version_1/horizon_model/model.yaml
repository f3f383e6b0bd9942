format_version: 1
family: horizon
threshold: 0.75
trained_on: 'nothing: a rule that finds red'
logit_bias: 0.0
