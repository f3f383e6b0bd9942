# The marks round the vessel. Each message takes the place of the last one from the same source.
uint8 FORMAT_VERSION=1
std_msgs/Header header
string source          # Any fixed name. Lists from different sources are merged.
float64 latitude       # The list is complete within radius_m of this point.
float64 longitude
float64 radius_m       # 0 makes no such claim.
Buoy[] buoys
