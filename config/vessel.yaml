# A vessel config. Copy it, change what differs, and run:
#   ros2 launch vision_chart_assoc vessel.launch.py config:=my_vessel.yaml
# Paths are relative to this file. docs/reference.md lists every setting.
format_version: 1

chart:
  sources: []               # S-57 cells, folders or zips; GeoJSON, GPX, CSV, OpenStreetMap; AIS logs
  # ais_feed: udp://127.0.0.1:10110

cameras:
  front:                    # Add more cameras beside this one, each with its own topic.
    topic: image_raw        # image_raw/compressed is used if only that is published.
    # height_m: 3.0         # Above the water. Set this, unless /tf_static has it.
    # field_of_view_deg: 70 # Horizontal. Only if there is no calibrated CameraInfo.
    # rectified: true       # Only if the picture is rectified and its topic's name does not have `rect` in it.
    # The mount comes from TF; whatever is set here wins. Leave the angles out for a camera that pans or tilts.
    # pitch_deg: 0          # Positive looking down.
    # yaw_deg: 0            # Positive to port: 90 looks to port, 180 aft.
    # roll_deg: 0           # Positive starboard side down.
    # forward_m: 0          # From base_frame.
    # port_m: 0
    # clock_offset_s: 0     # Added to the stamps: -0.2 for a driver that stamps 0.2 s late.

imu:
  topic: imu
  convention: enu           # As REP-145 says, and as SBG's driver publishes. ned only for a driver that breaks it.

heading:
  topic: heading            # Until this is published, the IMU gives the heading. Any other name is waited for.
  magnetic: false           # true for a compass that is not corrected for variation.
  error_deg: 1.5            # Be honest: too small a figure gives wrong names, too large gives fewer.

gnss:
  topic: fix
  # forward_m: 0            # The antenna, from base_frame.
  # port_m: 0

tracking:
  station_radius_m: 30      # Farther than this from its charted place, a mark is off station.

base_frame: base_link       # The markers are drawn in this frame.
