"""Stage one of a forecast: learning curves, measured on held-out documents."""
