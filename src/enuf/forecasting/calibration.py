"""The weights of each kind of outlook. `scripts/calibrate.py` writes this file."""

from enuf.forecasting.outlook import Weights

WEIGHTS = {
    "unseen": Weights(
        gains={"slope": 1.05, "bend": 1.45, "usual slope": 0.251, "repeats": -0.968},
        risks={
            "noise": 1.17,
            "few documents": 0.719,
            "tiny pilot": 0.0165,
            "repeats": 1.1,
            "against the trend": 0.697,
            "running out": 2.81,
            "distance when rare": 0.00174,
        },
        setbacks={"drift": 1.1, "drift when cut": 3.0},
    ),
    "score": Weights(
        gains={},
        risks={
            "change": 0.0865,
            "noise": 4.98,
            "few documents": 0.315,
            "tiny pilot": 0.0189,
            "repeats": 1.26,
            "exponent": 13.9,
            "scatter": 55.5,
        },
        setbacks={"drift": 2.15, "drift when cut": 1.7},
    ),
    "entropy": Weights(
        gains={"longer matches": 0.232, "known words": 1.92, "power law": 0.427},
        risks={
            "change": 0.018,
            "noise": 0.839,
            "few documents": 0.809,
            "tiny pilot": 0.0141,
            "repeats": 4.24,
        },
        setbacks={"drift": 1.9, "drift when cut": 4.65},
    ),
    "error": Weights(
        gains={"with empty bins": 0.472, "with rare bins": 0.262, "bins that fill": 0.36},
        risks={
            "noise": 0.0753,
            "few documents": 0.149,
            "tiny pilot": 0.0194,
            "repeats": 0.595,
            "against the trend": 0.00131,
            "floor": 0.00771,
            "distance": 9.33e-07,
        },
        setbacks={"drift": 4.95, "drift when cut": 1.95},
    ),
}
