"""The formats of navigation logs. `recordings.nav_logs` is the way in."""
