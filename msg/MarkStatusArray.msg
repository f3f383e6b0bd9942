# The marks in view, those lately confirmed, and every standing alert. It goes on when the frames stop.
uint8 FORMAT_VERSION=2
uint8 UNCHECKED=0      # Too few marks to check the position by, or not valid.
uint8 AGREES=1
uint8 GNSS_WRONG=2
uint8 COMPASS_WRONG=3
uint8 CANNOT_TELL=4    # A mark has moved, or the compass or the GNSS is wrong.
uint8 SOURCE_NONE=0
uint8 SOURCE_GNSS=1
uint8 SOURCE_MARKS=2             # The GNSS is absent or wrong, and marks in view give the position.
uint8 SOURCE_DEAD_RECKONING=3    # The same with no mark in view: the compass and the last known motion.
std_msgs/Header header           # The frame's. While no frame arrives, the stamp is the time of publishing.
uint8 position_check
MarkStatus[] marks
bool valid             # If false, nothing is being named: marks has only the standing alerts, and it never AGREES.
string reason          # Why it is not valid.
uint8 position_source
