"""Each estimator's training time beside Kneser-Ney's, and its perplexity on the Penn Treebank.

Run `python -m benchmarks.estimators [TOKENS [ORDER...]]`.
"""

import sys

import enuf
from benchmarks.harness import DATA, ENUF, SCRATCH, novels, run
from enuf.estimators.registry import ESTIMATORS, find_estimator

PTB = DATA / "lm" / "ptb"


def times(tokens, order):
    print(f"\n### Text to .enuf: {tokens:,} tokens of novels, order {order}\n")
    print("| Estimator | Tuned | Wall | CPU | Peak | Wall over Kneser-Ney's | CPU over its |")
    print("|---|---|--:|--:|--:|--:|--:|")
    text, model = novels(tokens), SCRATCH / "estimator.enuf"
    command = f"{ENUF} train {text} -o {model} --order {order} --estimator"
    base = run(f"{command} kneser-ney", fresh=(model,))
    for name in ESTIMATORS:
        took = base if name == "kneser-ney" else run(f"{command} {name}", fresh=(model,))
        print(
            f"| `{name}` | {'yes' if find_estimator(name).needs_held_out else ''} "
            f"| {took.wall:.2f} s | {took.cpu:.2f} s | {took.peak_mb:,.0f} MB "
            f"| {took.wall / base.wall:.2f} | {took.cpu / base.cpu:.2f} |",
            flush=True,
        )
    model.unlink()


def perplexities(orders=(2, 3, 5)):
    print("\n### Penn Treebank test perplexity, tuned on the validation set\n")
    print("| Estimator |", " | ".join(f"Order {order}" for order in orders), "|")
    print("|---|" + "--:|" * len(orders))
    files = {"test": PTB / "ptb.test.txt", "held_out": PTB / "ptb.valid.txt"}
    results = enuf.compare(PTB / "ptb.train.txt.gz", orders=orders, forecast=False, **files).results
    found = {(each.estimator, each.order): each.perplexity for each in results}
    for name in ESTIMATORS:
        print(f"| `{name}` |", " | ".join(f"{found[name, order]:,.2f}" for order in orders), "|")


if __name__ == "__main__":
    tokens, *orders = map(int, sys.argv[1:] or ["10000000"])
    perplexities()
    for order in orders or (3, 5):
        times(tokens, order)
