import sys

from uav_learning.cli.main import main

sys.exit(main())
