"""The weights of each kind of blend. `scripts/calibrate.py` writes this file."""

from enuf.forecasting.extrapolating.blend import Weights

WEIGHTS = {
    "unseen": Weights(
        terms={"slope": 1.06, "bend": 1.73, "usual slope": 0.238, "repeats": -0.854},
        deviations={
            "noise": 1.0,
            "few documents": 0.608,
            "tiny pilot": 0.0152,
            "repeats": 1.01,
            "against the trend": 0.917,
            "running out": 2.36,
            "distance when rare": 0.0062,
            "change": 0,
        },
        allowances={"drift": 2.0, "drift when cut": 3.05},
    ),
    "score": Weights(
        terms={},
        deviations={
            "change": 0.0364,
            "noise": 2.51,
            "few documents": 0.243,
            "tiny pilot": 0.0954,
            "repeats": 4.58,
            "against the trend": 1.84,
            "exponent": 13.7,
            "scatter": 3.1,
        },
        allowances={"drift": 1.65, "drift when cut": 1.15},
    ),
    "entropy": Weights(
        terms={"longer matches": 0.249, "power law": 0.4},
        deviations={
            "change": 0.0063,
            "noise": 2.49,
            "few documents": 0.301,
            "tiny pilot": 0.176,
            "repeats": 3.27,
            "against the trend": 0,
        },
        allowances={"drift": 2.0, "drift when cut": 4.5},
    ),
    "error": Weights(
        terms={"with empty bins": 0.462, "with rare bins": 0.269, "bins that fill": 0.369},
        deviations={
            "noise": 0.0867,
            "few documents": 0.147,
            "tiny pilot": 0.0207,
            "repeats": 0.59,
            "against the trend": 0.00142,
            "empty bins": 0.295,
            "floor": 0.005,
            "distance": 1.21e-06,
            "change": 0,
        },
        allowances={"drift": 2.0, "drift when cut": 1.65},
    ),
}
