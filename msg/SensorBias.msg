# What the marks and the horizon say is wrong with the sensors, the camera's mount included.
uint8 FORMAT_VERSION=1
std_msgs/Header header
Estimate heading_rad   # By how much the heading reads high, clockwise.
Estimate pitch_rad     # Likewise, bow down.
Estimate roll_rad      # Likewise, starboard side down.
Estimate clock_s       # By how much the camera's stamps are late.
bool fed_back          # Whether the projection is corrected by these.
