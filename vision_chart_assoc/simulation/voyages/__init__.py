"""A vessel that sails past marks: its route, its sensors, their faults, and its bag."""
