"""From a frame to its candidate marks, its craft and its segmentation. It knows no chart."""
