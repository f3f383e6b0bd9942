# A GNSS compass through nmea_navsat_driver, whose heading runs clockwise from north. Roll and pitch come from an IMU.
format_version: 1
cameras:
  front:
    topic: image_raw
    # height_m: 3.0
imu:
  topic: /imu/data
heading:
  topic: /heading
  convention: compass
gnss:
  topic: /fix
chart:
  nmea_topic: /nmea_sentence
