"""The ROS 2 nodes: messages in, one call, messages out."""
