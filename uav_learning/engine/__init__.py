"""Compiles a task into batched steps and whole rollouts.

The plain functions of one vehicle are called once with symbols (`tracing`), which records their
arithmetic as a `program`. `lowering` turns that into vector instructions, one episode a lane,
which `kernels` compiles and the Numba loops of `drivers` call.
"""
