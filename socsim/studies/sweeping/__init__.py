"""Sweeps: one scenario at many settings of some of its keys."""
