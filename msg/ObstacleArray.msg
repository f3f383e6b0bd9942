# The boats and other floating things in one frame. Marks are not among them.
uint8 FORMAT_VERSION=1
std_msgs/Header header # The image's own.
bool valid             # As in BuoyDetectionArray, but true if only the position or the chart is lacking.
TrackedObject[] obstacles
