"""Every sh and python block of the manual runs, page by page, in a folder of sample files."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import sotu

from scripts import reference

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    p
    for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(p.read_text("utf-8"))
]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("samples"), random.Random(0)
    speeches = sorted((Path(sotu.__file__).parent / "data" / "speeches").iterdir())[-40:]
    (folder / "speeches").mkdir()
    sentences = []
    for speech in speeches:
        shutil.copy(speech, folder / "speeches")
        for sentence in re.split(r"(?<=[.?!])\s+", speech.read_text("utf-8").lower()):
            sentences.append(" ".join(re.findall(r"[\w']+|\S", sentence)))
    parts = {
        "train": sentences[:-3000],
        "dev": sentences[-3000:-2000],
        "test": sentences[-2000:-1000],
    }
    for name, lines in parts.items():
        (folder / f"{name}.txt").write_text("\n".join(lines) + "\n", "utf-8")
    records = [json.dumps({"id": i, "text": text}) for i, text in enumerate(sentences[-1000:])]
    (folder / "crawl.jsonl").write_text("\n".join(records) + "\n", "utf-8")

    def draw(kind, size):
        return f"{kind}{int(size ** rng.random())}"

    rows = ["verb,noun,preposition,object,attachment"]
    for _ in range(5000):
        verb, preposition = draw("v", 900), draw("p", 25)
        lean = random.Random(preposition).gauss(0, 2) + random.Random(verb + preposition).gauss(
            0, 1
        )
        label = "V" if lean + rng.gauss(0, 1) > 0 else "N"
        rows.append(",".join([verb, draw("n", 2000), preposition, draw("o", 2000), label]))
    (folder / "rows.csv").write_text("\n".join(rows) + "\n")
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, samples, tmp_path):
    folder, tools = shutil.copytree(samples, tmp_path / "work"), tmp_path / "bin"
    tools.mkdir()
    for name, command in (("python", ""), ("enuf", "-m enuf")):
        (tools / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" {command} "$@"\n')
        (tools / name).chmod(0o755)
    # One Python program, so that its blocks share their names; it runs the shell blocks in turn.
    program = "import subprocess\n"
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        shell = f"subprocess.run(['bash', '-eo', 'pipefail', '-c', {code!r}], check=True)\n"
        program += shell if language == "sh" else code
    (folder / "page.py").write_text(program, "utf-8")
    env = os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}", "MPLBACKEND": "agg"}
    done = subprocess.run(
        [sys.executable, "page.py"], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.parametrize("page", reference.PAGES)
def test_the_reference_names_every_option(page):
    """If this fails, run scripts/reference.py. Layout is not compared: it varies with Click."""

    def names(text):
        return set(re.findall(r"--[a-z][a-z-]*[a-z]\b(?!-)|\w+(?==)|^## .*", text, re.MULTILINE))

    assert names((ROOT / "docs" / page).read_text("utf-8")) == names(reference.PAGES[page]())
