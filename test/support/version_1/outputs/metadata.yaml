rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 100000000
  files:
  - duration:
      nanoseconds: 100000000
    message_count: 7
    path: outputs.db3
    starting_time:
      nanoseconds_since_epoch: 1782914401250000000
  message_count: 7
  relative_file_paths:
  - outputs.db3
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1782914401250000000
  storage_identifier: sqlite3
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /chart/buoys
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 854775807, sec: 9223372036}\n  depth: 10\n  durability: 1\n  history:
        1\n  lifespan: {nsec: 854775807, sec: 9223372036}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 854775807, sec: 9223372036}\n  reliability: 1"
      serialization_format: cdr
      type: vision_chart_assoc/msg/BuoyArray
      type_description_hash: 
        RIHS01_12032f4f7d2d49f2dde8a2218360d350756915f09ed6fa05b23bd37365652b60
  - message_count: 2
    topic_metadata:
      name: /buoys/detections
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 854775807, sec: 9223372036}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 854775807, sec: 9223372036}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 854775807, sec: 9223372036}\n  reliability: 1"
      serialization_format: cdr
      type: vision_chart_assoc/msg/BuoyDetectionArray
      type_description_hash: 
        RIHS01_825475fe6e7a63c7f5d8e2876513d90b97d42e7b65899b88346775930225af98
  - message_count: 1
    topic_metadata:
      name: /buoys/obstacles
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 854775807, sec: 9223372036}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 854775807, sec: 9223372036}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 854775807, sec: 9223372036}\n  reliability: 1"
      serialization_format: cdr
      type: vision_chart_assoc/msg/ObstacleArray
      type_description_hash: 
        RIHS01_2bc30869391cc901bdfc0e7fcb65a70610a5341897b6f66ec6f22d6121ae2639
  - message_count: 2
    topic_metadata:
      name: /buoys/status
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 854775807, sec: 9223372036}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 854775807, sec: 9223372036}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 854775807, sec: 9223372036}\n  reliability: 1"
      serialization_format: cdr
      type: vision_chart_assoc/msg/MarkStatusArray
      type_description_hash: 
        RIHS01_0f66c86bc8fc43b8a6b80944e91d6f8903f269842fac71fd5c112f468b0dfe36
  - message_count: 1
    topic_metadata:
      name: /buoys/sensor_bias
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 854775807, sec: 9223372036}\n  depth: 10\n  durability: 2\n  history:
        1\n  lifespan: {nsec: 854775807, sec: 9223372036}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 854775807, sec: 9223372036}\n  reliability: 1"
      serialization_format: cdr
      type: vision_chart_assoc/msg/SensorBias
      type_description_hash: 
        RIHS01_07af68c0a48855424285373aa33ebbe7c4445b3e33b1e29a9d027f58e9adc6a9
  version: 8
