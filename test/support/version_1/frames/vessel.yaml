format_version: 1
cameras:
  front:
    intrinsics:
    - 640
    - 360
    - 532.5694343521658
    - 532.5694343521658
    - 320.0
    - 180.0
    distortion:
    - -0.06
    - 0.0
    - 0.0
    - 0.0
    - 0.0
    height_m: 3.5
    roll_deg: 0.0
    pitch_deg: 3.0000000000000004
    yaw_deg: 0.0
    forward_m: 2.0
    port_m: 0.0
    query_mlp: query_mlp.onnx
