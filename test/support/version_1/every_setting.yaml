format_version: 1
model: horizon_model
provider: cpu
threads: 3
precision: fp32
base_frame: hull
cameras:
  bow:
    topic: bow/image
    info_topic: bow/info
    intrinsics:
    - 640
    - 360
    - 532.5
    - 533.5
    - 320.5
    - 180.5
    distortion:
    - -0.06
    - 0.01
    - 0.0
    - 0.0
    fisheye: true
    height_m: 3.5
    roll_deg: 0.5
    pitch_deg: 3.0
    yaw_deg: 1.0
    forward_m: 2.0
    port_m: -0.25
    clock_offset_s: -0.1
    query_mlp: voyage/query_mlp.onnx
  stern:
    topic: aft/image
    field_of_view_deg: 90.0
    yaw_deg: 180.0
imu:
  topic: imu/data
  convention: ned
  roll_deg: 1.0
  pitch_deg: 2.0
  yaw_deg: 90.0
  error_deg: 0.5
  clock_offset_s: 0.01
heading:
  topic: compass
  required: true
  convention: enu
  magnetic: true
  offset_deg: -2.5
  error_deg: 3.0
  clock_offset_s: 0.02
gnss:
  topic: gps/fix
  forward_m: -1.0
  port_m: 0.5
  error_m: 8.0
  ignore_status: true
  clock_offset_s: 0.03
chart:
  sources:
  - voyage/marks.geojson
  range_m: 2000.0
  date: 2026-06-30
  nmea_topic: ais
  ais_feed: udp://127.0.0.1:10110
tracking:
  enabled: false
  feedback: false
  station_radius_m: 45.0
overlay:
  marker_frame: map
  radio_width_px: 320
  radio_rate_hz: 1.0
  radio_quality: 42
