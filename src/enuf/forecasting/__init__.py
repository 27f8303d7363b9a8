"""Learning curves, extrapolation, intervals, the floor and advice."""
