# Something in view that has no name.
uint32 track_id        # 0 with tracking off.
float32 score          # How like a mark, or a craft, it looks.
float32[4] box         # As in BuoyDetection.
float32 bearing_rad
float32 range_m        # NaN, as is the position, where the range is unbounded.
float64 observed_latitude
float64 observed_longitude
float32[4] observed_covariance
bool uncharted         # It is at rest, looks like a mark, and the chart has none there.
