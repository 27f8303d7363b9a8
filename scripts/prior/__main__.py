"""Rebuild the weights of the learned prior: python -m scripts.prior"""

from enuf.forecasting.extrapolating.prior import WEIGHTS_FILE
from scripts.prior.training import save, train

save(train(), WEIGHTS_FILE)
