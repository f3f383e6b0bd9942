"""The nodes' ROS parameters. Everything else is in the vessel config that `config` names."""

PARAMETERS = {
    "config": "A vessel config file, or the name of a shipped one. Empty: the defaults.",
    "camera": "Which of the config's cameras to serve. Needed only if it has several.",
    "model": "A model folder, in place of the config's.",
    "chart": "Chart sources, in place of the config's: a list, or one text with commas.",
    "bag": "The bag to play.",
    "rate": "Speed of play; 1 is real time.",
    "loop": "Start again at the end.",
}
BY_EXECUTABLE = {
    "chart_node": ("config", "chart"),
    "associator_node": ("config", "camera", "model"),
    "overlay_node": ("config", "camera"),
    "bag_player": ("config", "camera", "chart", "bag", "rate", "loop"),
}
BAD_INPUT_EXIT = 2
