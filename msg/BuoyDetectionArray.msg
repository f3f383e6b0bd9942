# The result for one frame.
uint8 FORMAT_VERSION=1
std_msgs/Header header # The image's own.
bool valid             # False if an input was missing or in doubt. That is not the same as seeing no marks.
string reason          # Why it is not valid, and the likely cure.
float32 camera_forward_m    # The camera in the base frame.
float32 camera_port_m
float32 view_starboard_rad  # The bearings of the frame's two edges.
float32 view_port_rad
BuoyDetection[] detections  # Nearest first.
TrackedObject[] unnamed     # What looks like a mark and has no name, yet or at all.
