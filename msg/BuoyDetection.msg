# One mark that the camera should see, whether it does or not.
uint8 UNSEEN=0         # Expected here, and not identified in this frame.
uint8 SEEN=1
uint8 VIRTUAL=2
Buoy buoy
uint8 status
float32 score          # The probability that the likeliest object is this mark.
float32[4] box         # Left, top, right, bottom in source pixels, from the frame's top left corner. NaN unless SEEN.
float32[2] predicted   # x and y of the waterline, where the chart and the sensors put it. NaN beyond the lens.
float32 range_m        # From the camera to the charted position.
float32 bearing_rad    # Likewise, from the bow, positive to port.
float64 observed_latitude       # From the box alone. NaN if it is too near the horizon to give a range.
float64 observed_longitude
float32[4] observed_covariance  # East and north, row by row, in square metres.
