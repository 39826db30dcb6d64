"""Fits a multirotor's airframe to one flight. docs/identify.md is the user's page.

A log goes through three steps:

    logs.read_record               a file              -> a `Record` of plain arrays
    fit.identify                   a `Record`          -> an `Identification`: values and intervals
    airframe_file.draft_airframe   an `Identification` -> the airframe, and its training ranges

Where to look:

    logs/        one reader for each format. The `*_tables` modules decode bytes into columns
    model/       the equations that are fitted, and each unknown's prior. The thrust curve, the rate
                 loop and the mixer are those of `vehicles/` and `autopilots/`, run on whole signals
    fitting/     the method, for any model: usable spans -> even grid -> windows -> weighted least
                 squares, with intervals from leaving out each tenth of the flight
    response     the order in which the equations are fitted: forces, then thrust and each axis
    hover, drag, lead, noise
                 one reported quantity each, and the parts of a flight that can tell it
    allowances   what is added to each interval, and when a value is reported as unknown
    advice       what to tell the user about each unknown value

Each threshold stands in the module that uses it. They have been tried only on simulated flights.
After changing one, run benchmarks/identify.py, whose airframes are not those of the tests, and
test/test_identify_arducopter.py, which fits a real firmware's logs.
"""
