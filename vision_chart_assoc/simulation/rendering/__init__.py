"""From sprites and weather to a picture through a real lens."""
