# One mark that the camera should see, whether it does or not.
uint8 UNSEEN=0         # Expected here, and too far or too faint to identify in this frame.
uint8 SEEN=1           # Confirmed, and in this frame.
uint8 VIRTUAL=2
uint8 HIDDEN=3         # Something is in front of its place.
uint8 AMBIGUOUS=4      # An object here could be this mark or another.
uint8 MISSING=5        # It should be plain to see, and is not.
uint8 OFF_STATION=6    # Found outside its station radius.
uint8 UNCHARTED=7      # Only in MarkStatus.
Buoy buoy
uint8 status
uint32 track_id        # The same for as long as the object is followed. 0 if there is none.
float32 score          # The probability that the likeliest object is this mark.
float32[4] box         # Left, top, right, bottom in source pixels, from the top left corner. NaN unless it is named.
float32[2] predicted   # x and y of the waterline, where the chart and the sensors put it. NaN beyond the lens.
float32 range_m        # From the camera to the charted position.
float32 bearing_rad    # Likewise, from the bow, positive to port.
float64 observed_latitude       # By the camera, not the chart. NaN while its range is unbounded.
float64 observed_longitude
float32[4] observed_covariance  # East and north, row by row, in square metres.
