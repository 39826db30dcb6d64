"""Stand-ins for an autopilot and for MAVROS, and the faults that the bridge is flown through."""
