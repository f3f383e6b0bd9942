# The WAM-V of the VRX simulator. Launch with use_sim_time:=true, and give the course's marks as a chart.
format_version: 1
base_frame: wamv/wamv/base_link
cameras:
  front:
    topic: /wamv/sensors/cameras/front_left_camera_sensor/image_raw
    height_m: 1.5
    roll_deg: 0
    pitch_deg: 15
    yaw_deg: 0
    forward_m: 0.75
    port_m: 0.1
imu:
  topic: /wamv/sensors/imu/imu/data
gnss:
  topic: /wamv/sensors/gps/gps/fix
  forward_m: -0.85
  port_m: 0
