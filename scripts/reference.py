"""Write docs/commands.md and docs/api.md from the commands' help and the public docstrings."""

import dataclasses
import inspect
import textwrap
from pathlib import Path

import click

import enuf
from enuf.cli.commands import enuf as group

DOCS = Path(__file__).parents[1] / "docs"
NOTE = "<!-- Written by scripts/reference.py. -->"


def commands():
    root = click.Context(group, info_name="enuf", **group.context_settings, terminal_width=100)
    page = [
        NOTE,
        "# Commands",
        "Results go to standard output; progress and notices go to standard error.",
    ]
    for name in group.list_commands(root):
        command = group.get_command(root, name)
        text = command.get_help(click.Context(command, root, name))
        page += [f"## enuf {name}", f"```text\n{text}\n```"]
    return "\n\n".join(page) + "\n"


def described(name, function):
    """A call's signature without its types, and its docstring."""
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name not in ("self", "cls")]
    call = textwrap.fill(f"{name}{inspect.Signature(bare)}", 96, subsequent_indent="    ")
    return [f"```text\n{call}\n```", inspect.getdoc(function) or ""]


def api():
    page = [
        NOTE,
        "# Python API",
        "Every name here is in the `enuf` package. The source has the types. "
        "`enuf.kenlm` has [the names of KenLM's module](migrating.md#the-kenlm-module).",
    ]
    things = {name: getattr(enuf, name) for name in sorted(enuf.__all__, key=str.swapcase)}
    for name, thing in things.items():
        page.append(f"## {name}")
        if not inspect.isclass(thing):
            page += described(f"enuf.{name}", thing)
            continue
        if thing.__doc__ and not thing.__doc__.startswith(f"{name}("):
            page.append(inspect.getdoc(thing))
        fields = (
            [f.name for f in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
        )
        members = {n: m for n, m in vars(thing).items() if not n.startswith("_")}
        fields += [n for n, member in members.items() if isinstance(member, property)]
        if fields := [field for field in fields if not field.startswith("_")]:
            page.append(f"Attributes: {', '.join(f'`{field}`' for field in fields)}.")
        if bases := [base.__name__ for base in thing.__bases__ if base.__name__ in things]:
            page.append(f"It is also a `{bases[0]}`.")
        for member, function in members.items():
            if inspect.isfunction(function):
                page += described(f"{name}.{member}", function)
    return "\n\n".join(filter(None, page)) + "\n"


PAGES = {"commands.md": commands, "api.md": api}

if __name__ == "__main__":
    for page, write in PAGES.items():
        (DOCS / page).write_text(write(), "utf-8")
