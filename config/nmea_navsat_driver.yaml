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
  # For AIS. The driver's launch files publish no sentences: run its nmea_topic_serial_reader and nmea_topic_driver in
  # their place. With no AIS receiver on that port, remove this line, and set ais_feed if there is one on the network.
  nmea_topic: /nmea_sentence
