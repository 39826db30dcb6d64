"""Fits a multirotor's airframe to one flight.

    logs/           a file               -> a `Record` of plain arrays
    fit             a `Record`           -> an `Identification`: each value, with its interval
    airframe_file   an `Identification`  -> the airframe, and the ranges to train it over

`fit` has `response` solve the equations of `model/` in turn, by the methods of `fitting/`, which
know nothing of rotors. `hover`, `drag`, `lead` and `noise` each add or judge one result.
"""
