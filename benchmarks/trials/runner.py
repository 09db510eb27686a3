"""Choose rows, run them, and print the scoreboard."""

import os
import secrets
import time
import traceback
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from benchmarks.harness import table
from benchmarks.trials import nothing_there, something_there
from benchmarks.trials.rows import Context, Figure, MissingDataError, Row, Section

SECTIONS = (nothing_there.SECTION, something_there.SECTION)
_LONGEST_ERROR = 120


def main(
    quick: bool = False,
    seed: int | None = None,
    only: str = "*",
    set_aside: bool = False,
    verbose: bool = False,
) -> None:
    chosen = [(section, rows) for section in SECTIONS if (rows := select(section, only))]
    if not chosen:
        kinds = {row.id.partition("/")[0]: None for each in SECTIONS for row in each.rows}
        raise SystemExit(f"No trial matches {only!r}. The kinds are {', '.join(kinds)}.")
    seed = secrets.randbelow(10**6) if seed is None else seed
    folder = Path(name) if (name := os.environ.get("LAMINET_DATA")) else None
    print(f"\nTrials, with --seed {seed}{' --quick' * quick}{' --set-aside' * set_aside}")
    results, start = Counter(), time.perf_counter()

    def lines(rows: list[Row], faults: list[str]) -> Iterator[dict[str, str]]:
        for row in rows:
            for line in judge(row, Context(row.id, seed, quick, set_aside, folder), faults):
                results[line["result"]] += 1
                yield line

    for section, rows in chosen:
        faults: list[str] = []
        table(f"{section.letter}. {section.title}", lines(rows, faults))
        if verbose and faults:
            print("\nRuns that failed:\n", *faults, sep="\n")
    counts = ", ".join(f"{results[each]} {each}" for each in ("met", "missed", "skipped"))
    print(f"\n{counts}, in {time.perf_counter() - start:.0f} s with --seed {seed}")


def select(section: Section, only: str) -> list[Row]:
    """Rows whose id, kind, command or section matches any of the comma-separated globs."""
    return [
        row
        for row in section.rows
        if any(
            fnmatchcase(name, pattern.strip())
            for pattern in only.split(",")
            for name in (row.id, row.id.partition("/")[0], row.command, section.letter)
        )
    ]


def judge(row: Row, context: Context, faults: list[str]) -> Iterator[dict[str, str]]:
    """A line for each figure. An error ends the row as a miss; failed runs join `faults`."""
    start = time.perf_counter()

    def line(figure: Figure, result: str) -> dict[str, str]:
        nonlocal start
        previous, start = start, time.perf_counter()
        cells = {
            "trial": f"`{row.id}` {figure.name}",
            "laminet": figure.ours,
            "rival": figure.rival,
            "target": figure.target,
            "result": result,
            "seconds": f"{start - previous:.1f}",
        }
        return {name: " ".join(cell.replace("|", "/").split()) for name, cell in cells.items()}

    try:
        for figure in row.figures(context):
            yield line(figure, "met" if figure.met else "missed")
    except MissingDataError as reason:
        yield line(Figure("", str(reason), "", False), "skipped")
    except Exception as error:
        run = context.drawn[-1] if context.drawn else context.run()
        run.faults.append(f"raised\n\n```\n{traceback.format_exc()}```")
        message = f"{type(error).__name__}: {error}"[:_LONGEST_ERROR]
        yield line(Figure("raised", message, "no error", False), "missed")
    faults.extend(f"- `{row.id}` {run}" for run in context.drawn if run.faults)
