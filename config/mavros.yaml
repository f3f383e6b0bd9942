# ArduPilot or PX4 through mavros. Its Imu is ENU, and its yaw is the autopilot's true heading. compass_hdg is the same
# heading with no stamp, so it is not used.
#
# An ArduPilot boat sends its attitude at 1 Hz until it is told otherwise, and 10 Hz is needed. For the port that mavros
# uses, set MAVn_EXTRA1 to 20 and MAVn_POSITION to 5. Older firmware calls them SRn_EXTRA1 and SRn_POSITION.
format_version: 1
cameras:
  front:
    topic: image_raw
    # height_m: 1.0
    # yaw_deg: 0  # Set the mount here, unless TF has the camera.
imu:
  topic: /mavros/imu/data
gnss:
  topic: /mavros/global_position/global
