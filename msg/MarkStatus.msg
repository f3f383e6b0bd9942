# What the tracker has concluded about one mark.
Buoy buoy              # For an uncharted one: an id of our own, and where it was found.
uint8 status           # As in BuoyDetection. SEEN is confirmed, though perhaps not in the last frame.
uint32 track_id
float64 observed_latitude
float64 observed_longitude
float32[4] observed_covariance
float32 station_radius_m    # Found outside this, it is off station.
