# `make demo` and `make test` set up .venv themselves. They use a sourced ROS if there is one.

PYTHON ?= python3
BIN := .venv/bin
ROS := $(or $(ROS_DISTRO),wheels)
READY := .venv/ready-$(ROS)

# DDS stays on this host, in a domain of its own, so nothing here can reach a real vehicle.
export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST
export ROS_STATIC_PEERS :=
export ROS_DOMAIN_ID := 87

.PHONY: demo test lint policies

demo: $(READY)
	$(BIN)/uav-learning train trajectory --out runs/demo/trajectory.yaml --overwrite
	$(BIN)/uav-learning fly runs/demo/trajectory.yaml

# `colcon test` exits 0 when a test fails; `colcon test-result` is what turns this red.
test: lint $(if $(ROS_DISTRO),,$(READY)-mavros)
	rm -rf build/uav_learning install/uav_learning
	$(BIN)/python -m colcon build
	$(BIN)/python -m colcon test --event-handlers console_direct+
	$(BIN)/python -m colcon test-result --verbose

lint: $(READY)-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy uav_learning

# Regenerates the shipped policies.
policies: $(READY)
	for profile in flight ideal; do \
		$(BIN)/uav-learning train all --profile $$profile --out runs/$$profile --overwrite || exit; \
		for file in runs/$$profile/*.yaml; do \
			cp $$file uav_learning/flight/policies/$$(basename $$file .yaml).$$profile.yaml; \
		done; \
	done

# Cleared first, so that the wheels never lie over a ROS that was sourced later.
$(READY): requirements/run.txt requirements/ros.txt setup.py
	$(PYTHON) -m venv --clear $(if $(ROS_DISTRO),--system-site-packages) .venv
	$(BIN)/pip install -q -r requirements/run.txt $(if $(ROS_DISTRO),,-r requirements/ros.txt) -e .
	touch $@

# PyPI has no mavros_msgs, so the tests get a few of its interfaces, built with CMake.
$(READY)-mavros: $(READY) requirements/interfaces.txt
	$(BIN)/pip install -q -r requirements/interfaces.txt
	$(BIN)/python test/mavros_interfaces.py
	touch $@

$(READY)-test: $(READY) requirements/test.txt
	$(BIN)/pip install -q -r requirements/test.txt
	touch $@
