"""What a column's name hints at.

Values come first. But steps, parameters and examples can rise in just the same way, and a fold can
matter as much as a model, so there only a name can tell.
"""

import re

from enuf.forecasting.extrapolating.scale import says, words_of

TRAINING = re.compile(r"train(ing)?|tr|trn")
HELD_OUT = re.compile(r"test(ing)?|val|valid(ation)?|eval(uation)?|dev|cv|oof|held|h[eo]ldout")
ANY_SCORE = re.compile(r"scores?|values?|results?|metrics?|performance")
SPREAD = re.compile(r"std|stdev|stddev|sd|se|sem|stderr|deviation|var|ci\d?|lower|upper|rank")
REPEAT = re.compile(r"(seed|fold|repeat|repetition|replicate|rep)s?\d?")
SERIAL = re.compile(r"(run|trial|split|id|index|idx|version|random|rng|unnamed)\d?")
PROGRESS = re.compile(r"(epoch|step|iter|iteration|update|checkpoint)s?")
COST = re.compile(r"(run)?time(stamp)?|duration|elapsed|sec(ond)?s?|cost|price|flops|date|gpu|mem")
DURATION = re.compile(r"(min(ute)?|hour|hr|day)s|ms")
"""A cost, unless it is the size, as hours of speech are."""
SETTING = re.compile(
    r"lr|learning|dropout|decay|momentum|warmup|batch|hidden|layers?|dim|depth|width|params?"
    r"|parameters|seq|length|vocab|norm|weight|scale|threshold|alpha|lambda|temperature"
)
VARIANT = re.compile(r"m[ai]cro|weighted|balanced|top\d?|mean|avg|best|last|final|char|exact")
"""These make another score of a score, and do not name a model."""
DATA = re.compile(
    r"(instance|example|sample|row|token|word|sentence|document|doc|image|utterance|record|pair"
    r"|shot|label)s?|data(set)?|subset|corpus"
)
AMOUNT = re.compile(
    r"sizes?|n|m|num(ber)?|count|#|abs|set|of|total|frac(tion)?|%|pct|percent(age)?"
)


def own_part(name: str) -> str:
    """Without the section that MLflow or Weights & Biases put it in."""
    return re.sub(r"^(h?params|config|metrics|summary|tags)[./]", "", name)


def is_training(name: str) -> bool:
    return says(name, TRAINING) and not says(name, HELD_OUT)


def is_bookkeeping(name: str) -> bool:
    """Whether it says which run this was, or what it took, and not how the run was set up."""
    return says(name, SPREAD, REPEAT, SERIAL, PROGRESS, COST)


def without_split(name: str) -> tuple[str, ...]:
    """The words that train_loss, loss and val_loss share."""
    return tuple(word for word in words_of(own_part(name)) if not says(word, TRAINING, HELD_OUT))
