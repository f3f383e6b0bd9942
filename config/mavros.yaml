# ArduPilot or PX4 through mavros. Its Imu is ENU, and the autopilot has already corrected the heading to true north.
format_version: 1
cameras:
  front:
    topic: image_raw
    # height_m: 1.0
imu:
  topic: /mavros/imu/data
heading:
  topic: /mavros/global_position/compass_hdg
gnss:
  topic: /mavros/global_position/global
