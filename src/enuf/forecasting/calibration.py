"""The weights of each kind of outlook. `scripts/calibrate.py` writes this file."""

from enuf.forecasting.outlook import Weights

WEIGHTS = {
    "unseen": Weights(
        gains={"slope": 1.05, "bend": 1.45, "usual slope": 0.251, "repeats": -0.968},
        risks={
            "change": 0.0544,
            "noise": 0.304,
            "few documents": 0.489,
            "tiny pilot": 0.0227,
            "repeats": 2.35,
            "against the trend": 1.54,
            "distance when rare": 0.00688,
        },
        setbacks={"drift": 1.2, "drift when cut": 2.95},
    ),
    "score": Weights(
        gains={},
        risks={"change": 0.0895, "noise": 4.67, "repeats": 2.18, "exponent": 13.5, "scatter": 54.0},
        setbacks={"drift": 7.7, "drift when cut": 1.7},
    ),
    "entropy": Weights(
        gains={"longer matches": 0.232, "known words": 1.92, "power law": 0.427},
        risks={"change": 0.0183, "noise": 0.804, "few documents": 0.886, "repeats": 4.11},
        setbacks={"drift": 1.9, "drift when cut": 4.65},
    ),
    "error": Weights(
        gains={"with empty bins": 0.472, "with rare bins": 0.262, "bins that fill": 0.36},
        risks={
            "noise": 0.0975,
            "tiny pilot": 0.0179,
            "against the trend": 0.00127,
            "floor": 0.00766,
            "distance": 9.7e-07,
        },
        setbacks={"drift": 9.95, "drift when cut": 2.0},
    ),
}
