"""The MAVROS bridge's decisions. `nodes/mavros_bridge.py` only carries their messages."""
