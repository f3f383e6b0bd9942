format_version: 1
cameras:
  front:
    height_m: 3.5
    pitch_deg: 3.0
    forward_m: 2.0
    query_mlp: query_mlp.onnx
gnss:
  forward_m: -1.0
