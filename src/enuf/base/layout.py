"""Plain text for a terminal."""

GAP = "  "


def aligned(rows: list[list[str]]) -> str:
    """A table whose first column is flush left and the others flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        GAP.join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in rows
    )


def printable(text: str) -> str:
    """With nothing in users' words that could steer a terminal."""
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in text)
