# An aid to navigation: a buoy or a beacon.
string id              # Stable, and unique in its list.
string name
string kind            # buoy, beacon or unknown.
string shape           # can, conical, spherical, pillar, spar, pile, tower... Empty if unknown.
string[] colours       # Lower-case English names, from the top down.
float64 latitude       # As charted. Degrees, WGS84.
float64 longitude
bool is_virtual        # Exists only on AIS. It is drawn, and never searched for.
uint32 mmsi            # 0 if it has none.
bool has_ais_position
float64 ais_latitude   # Where it reports itself to be.
float64 ais_longitude
bool off_position      # It reports that it has left its station, and is looked for at its AIS position.
bool seasonal          # It is lifted for part of the year, so it is never called missing.
float32 accuracy_m     # Standard deviation of the position, beyond that of an official chart.
