"""Reading ARPA, pruning, mixing, generating and filtering: python -m benchmarks.toolkit [PART]."""

import json
import random
import sys
import textwrap

import enuf
from benchmarks.harness import DATA, ENUF, SCRATCH, call, header, novels, row, run

AUSTEN, PERSUASION = DATA / "austen" / "austen.txt", DATA / "austen" / "ja-pers-clean.txt"

KENLM_FILTER = """
import json, sys, kenlm
model = kenlm.Model(sys.argv[1])
for line in open(sys.argv[2], encoding="utf-8"):
    record = json.loads(line)
    sentences = record["text"].split("\\n")
    log10 = sum(map(model.score, sentences))
    tokens = len(record["text"].split()) + len(sentences)
    if 10 ** (-log10 / tokens) <= 150:
        sys.stdout.write(line)
"""


def brown_lines(data=DATA):
    """Brown in the form of the Austen files: no punctuation, and wrapped at 70 characters."""
    lines = []
    for path in sorted((data / "brown").glob("c[a-r][0-9][0-9]")):
        words = (token.rpartition("/")[0] for token in path.read_text().split())
        text = " ".join(word for word in words if any(map(str.isalnum, word)))
        lines += textwrap.wrap(text, 70, break_on_hyphens=False)
    return lines


def hidden_austen(data=DATA):
    """A pool of Brown's lines and 2,000 of Persuasion's, and those 2,000."""
    rng, text = random.Random(0), (data / "austen" / PERSUASION.name).read_text()
    hidden = rng.sample(textwrap.wrap(" ".join(text.split()), 70), 2000)
    pool = [*brown_lines(data), *hidden]
    return rng.sample(pool, len(pool)), hidden


def made(name, command):
    """A scratch file that this command writes to {}."""
    path = SCRATCH / name
    if not path.exists():
        run(command.replace("{}", str(partial := SCRATCH / f"partial-{name}")), 1)
        partial.rename(path)
    return path


def kenlm_arpa(tokens, order, *, from_end=False):
    text = novels(tokens, from_end=from_end)
    return made(f"{text.stem}-{order}.arpa", f"lmplz -o {order} -S 1G < {text} > {{}}")


def quality():
    print("\n### Pruning, mixing and selection\n\n| Measure | Value |\n|---|--:|")
    austen, by_count = enuf.train(AUSTEN), enuf.train(AUSTEN, prune=(0, 1, 1))
    pruned = austen.prune(size=sum(by_count.sizes))
    for name, model in {"whole": austen, "by count": by_count, "by entropy": pruned}.items():
        perplexity = model.score(PERSUASION).perplexity
        print(f"| Austen, {name}, {sum(model.sizes):,} n-grams | {perplexity:.2f} |")
    lines, persuasion = brown_lines(), PERSUASION.read_text().splitlines()
    blocks = [lines[at : at + 200] for at in range(0, len(lines), 200)]
    tune, test, *train = ([line for block in blocks[k::20] for line in block] for k in range(20))
    brown, half = enuf.train(*train), len(persuasion) // 2
    mixture = enuf.mix(austen, brown, tune=tune + persuasion[:half])
    models = {"Austen": austen, "Brown": brown, "mixture": mixture, "merged": mixture.merged()}
    for name, model in models.items():
        print(f"| Text from both, {name} | {model.score(test, persuasion[half:]).perplexity:.2f} |")
    pool, hidden = hidden_austen()
    for by in "difference", "perplexity":
        found = enuf.select(pool, like=AUSTEN, by=by, keep=len(hidden)).texts
        precision = len(set(found) & set(hidden)) / len(found)
        print(f"| Precision of {len(found):,} in {len(pool):,} lines, by {by} | {precision:.1%} |")


def large_arpas():
    """One model of about 20M n-grams, as lmplz writes it and as we do."""
    theirs = kenlm_arpa(9_300_000, 5)
    return theirs, made(f"sorted-{theirs.name}", f"{ENUF} convert {theirs} -o {{}}")


def loading():
    theirs, ours = large_arpas()
    header(f"Loading ARPA: {sum(enuf.load(ours).sizes):,} n-grams")
    for writer, path in ("lmplz", theirs), ("enuf", ours):
        peer = run(f"{sys.executable} -c 'import kenlm; kenlm.Model(\"{path}\")'", 2)
        load = run(f"{sys.executable} -c 'import enuf; enuf.load(\"{path}\")'")
        row(f"`enuf.load`, written by {writer}", load, "`kenlm.Model`", peer)


def editing():
    """ARPA to ARPA. IRSTLM needs sorted files, which ours are."""
    texts = novels(6_000_000), novels(6_000_000, from_end=True)
    a, b = (made(f"{t.stem}-enuf-4.arpa", f"{ENUF} train {t} --order 4 -o {{}}") for t in texts)
    out, listed = SCRATCH / "edited.arpa", SCRATCH / "models.list"
    listed.write_text(f"LMINTERPOLATION 2\n0.5 {a}\n0.5 {b}\n")
    tune = novels(100_000, from_end=True)
    marked = made("marked.txt", f"sed 's|.*|<s> & </s>|' {tune} > {{}}")
    header("Pruning an ARPA file of 20M n-grams, and mixing two of 9M")
    large = large_arpas()[1]
    peer = run(f"irstlm prune-lm --threshold=1e-7 {large} {out}", 1, (out,))
    ours = run(f"{ENUF} prune {large} --threshold 1e-7 -o {out}", 3, (out,))
    row("`enuf prune`", ours, "`prune-lm`", peer)
    # IRSTLM only finds weights and scores with them: it cannot merge.
    peer = run(f"irstlm interpolate-lm {listed} {SCRATCH / 'tuned.list'} --learn={marked}", 1)
    tuning = f'import enuf; enuf.mix("{a}", "{b}", tune="{tune}")'
    row("Tune a mixture", run(f"{sys.executable} -c '{tuning}'"), "`interpolate-lm`", peer)
    ours = run(f"{ENUF} mix {a} {b} --tune {tune} -o {out}", 3, (out,))
    row("Tune, merge and write it", ours, "`interpolate-lm`, no merge", peer)


def generating():
    model = enuf.train(novels(8_000_000), order=5)
    print("\n### Prediction and generation, order 5 on 8M tokens\n\n| Job | Speed |\n|---|--:|")
    for options in {}, {"temperature": 0.8}, {"top_k": 40}:
        tokens = sum(len(text.split()) + 1 for text in model.generate(20_000, **options))
        took = call(lambda options=options: model.generate(20_000, **options)).wall
        print(f"| `generate({options or ''})` | {tokens / took:,.0f} tokens a second |")
    contexts = [text.rpartition(" ")[0] for text in model.generate(1000, max_tokens=6)]
    took = call(lambda: [model.predict(context) for context in contexts]).wall
    print(f"| `predict`, top 10 | {took / len(contexts) * 1e6:.0f} µs |")


def filtering():
    arpa, crawl = kenlm_arpa(9_300_000, 5), SCRATCH / "crawl.jsonl"
    theirs = made(f"{arpa.stem}.kenlm", f"build_binary {arpa} {{}}")
    ours = made(f"{arpa.stem}.enuf", f"{ENUF} convert {arpa} -o {{}}")
    if not crawl.exists():
        lines = novels(7_000_000, from_end=True).read_text("utf-8").splitlines() * 4
        texts = ("\n".join(lines[at : at + 20]) for at in range(0, len(lines), 20))
        records = (json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts))
        crawl.write_text("".join(records))
    (script := SCRATCH / "kenlm_filter.py").write_text(KENLM_FILTER)
    header("Filtering JSONL: 28M tokens, 20 sentences a record")
    peer = "a loop over `kenlm.Model.score`", run(f"{sys.executable} {script} {theirs} {crawl}", 2)
    cut = run(f"{ENUF} select {crawl} --like {ours} --max-perplexity 150")
    row("`enuf select --max-perplexity`", cut, *peer)
    row("`enuf score --per document`", run(f"{ENUF} score {ours} {crawl} --per document"), *peer)
    row("`enuf select --like TEXT`", run(f"{ENUF} select {crawl} --like {novels(1_000_000)}"))


if __name__ == "__main__":
    for part in (quality, loading, editing, generating, filtering):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
