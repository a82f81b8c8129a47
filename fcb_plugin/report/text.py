"""Plain text for 80 columns. It has no escapes, so it reads the same when piped."""

import textwrap
from collections.abc import Sequence

WIDTH = 80


def wrap(text: str, indent: str = "") -> str:
    hanging = " " * (len(indent) if indent.strip() in ("*", "-") else 4)
    return textwrap.fill(
        text, WIDTH, initial_indent=indent, subsequent_indent=hanging, break_on_hyphens=False
    )


def table(lines: Sequence[Sequence[str]], left: int = 1, gap: int = 2) -> str:
    """The first `left` columns are flush left. Columns that do not fit go into a further table."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    if sum(widths) + len(widths) - 1 <= WIDTH < sum(widths) + gap * (len(widths) - 1):
        gap = 1
    pages: list[list[int]] = [[0]]
    for column in range(1, len(widths)):
        if len(pages[-1]) > 1 and sum(widths[c] + gap for c in pages[-1]) + widths[column] > WIDTH:
            pages.append([0])
        pages[-1].append(column)
    printed = (
        (" " * gap).join(f"{line[c]:{'<' if c < left else '>'}{widths[c]}}" for c in page).rstrip()
        for page in pages
        for line in lines
    )
    return "\n".join(line for line in printed if line)
