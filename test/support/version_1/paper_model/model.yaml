format_version: 1
family: paper
threshold: 0.9
trained_on: 'nothing: a rule that boxes the bearing'
logit_bias: -0.5
details:
  baseline: false
  reduced: true
  camera:
    width: 480
    height: 270
    fx: 289.0
    fy: 289.0
    cx: 240.0
    cy: 135.0
