"""Draw a typical flight of the shipped trajectory policy, as the report does.

python examples/draw_flight.py docs/flight.png
"""

import sys

from uav_learning.files.text import write_file
from uav_learning.flight.policy import load_policy, shipped_policy
from uav_learning.report.flights import sample_flights
from uav_learning.report.plots import flight_paths, render

policy = load_policy(shipped_policy("trajectory"))
flights = sample_flights(policy)._replace(worst=None, others=[])
write_file(sys.argv[1], render("png", flight_paths, flights), overwrite=True)
