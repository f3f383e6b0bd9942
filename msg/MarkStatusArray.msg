# The marks in view, those lately confirmed, and every standing alert.
uint8 FORMAT_VERSION=1
uint8 UNCHECKED=0      # Too few marks to check the position by.
uint8 AGREES=1
uint8 GNSS_WRONG=2
uint8 COMPASS_WRONG=3
uint8 CANNOT_TELL=4    # A mark has moved, or the compass or the GNSS is wrong.
std_msgs/Header header
uint8 position_check
MarkStatus[] marks
