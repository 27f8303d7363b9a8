"""The mean of each class's F1, in which a rare class counts as much as a common one."""

from enuf.metrics.confusion import confusion, mean_over_classes
from enuf.metrics.metric import Metric

MACRO_F1 = Metric("macro-F1", confusion, lambda it: mean_over_classes(it, 0.5), favours_rare=True)
