"""Messages to frames and poses, time alignment and input health."""
