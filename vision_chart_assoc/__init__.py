"""Names the charted buoys and beacons in a vessel's camera."""

from pkgutil import extend_path

# colcon generates `vision_chart_assoc.msg` in its install space, which a checkout on the path would otherwise hide.
__path__ = extend_path(__path__, __name__)
__version__ = "0.1.0"
