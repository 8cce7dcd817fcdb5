"""Compiling kernels, sets of rows as bits, and the threads of a fit."""
