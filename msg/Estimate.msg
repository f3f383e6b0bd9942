float64 value
float64 deviation      # One standard deviation. The 95% interval is 1.96 of them each way.
bool determined        # False while the voyage has taught little about it.
