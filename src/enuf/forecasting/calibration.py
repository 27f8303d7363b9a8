"""The weights of each kind of outlook. `scripts/calibrate.py` writes this file."""

from enuf.forecasting.outlook import Weights

WEIGHTS = {
    "unseen": Weights(
        gains={"slope": 1.06, "bend": 1.73, "usual slope": 0.238, "repeats": -0.854},
        risks={
            "noise": 0.991,
            "few documents": 0.6,
            "tiny pilot": 0.015,
            "repeats": 1.0,
            "against the trend": 0.906,
            "running out": 2.33,
            "distance when rare": 0.00612,
        },
        setbacks={"drift": 1.1, "drift when cut": 3.05},
    ),
    "score": Weights(
        gains={},
        risks={
            "change": 0.0289,
            "noise": 2.19,
            "few documents": 0.217,
            "tiny pilot": 0.0864,
            "repeats": 4.09,
            "against the trend": 1.69,
            "exponent": 13.0,
            "scatter": 2.65,
        },
        setbacks={"drift": 2.55, "drift when cut": 1.2},
    ),
    "entropy": Weights(
        gains={"longer matches": 0.249, "power law": 0.4},
        risks={
            "change": 0.00625,
            "noise": 2.49,
            "few documents": 0.294,
            "tiny pilot": 0.177,
            "repeats": 3.26,
        },
        setbacks={"drift": 1.9, "drift when cut": 4.5},
    ),
    "error": Weights(
        gains={"with empty bins": 0.462, "with rare bins": 0.269, "bins that fill": 0.369},
        risks={
            "noise": 0.0901,
            "few documents": 0.157,
            "tiny pilot": 0.0234,
            "repeats": 0.627,
            "against the trend": 0.00134,
            "floor": 0.00774,
            "distance": 1.05e-06,
        },
        setbacks={"drift": 4.95, "drift when cut": 1.95},
    ),
}
