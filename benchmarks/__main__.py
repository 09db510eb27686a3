"""Run the named benchmarks, or all of them. Each prints tables in Markdown."""

import argparse
import pkgutil

from benchmarks.harness import machine

BENCHMARKS = {
    "speed": "speed:main",
    "peers": "speed:peers",
    "kernel": "kernel:main",
    "scaling": "scaling:main",
    "million": "million:main",
    "traffic": "traffic:main",
    "commands": "commands:main",
    "reading": "reading:main",
    "memberships": "membership_accuracy:main",
    "transfer": "transfer_accuracy:main",
    "clustering": "clustering_accuracy:main",
    "trials": "trials.runner:main",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    trials = parser.add_argument_group("options of trials", argument_default=argparse.SUPPRESS)
    trials.add_argument("--quick", action="store_true", help="fewer runs: under five minutes")
    trials.add_argument("--seed", type=int, help="repeat an earlier run; by default a fresh seed")
    trials.add_argument(
        "--only",
        metavar="PATTERN",
        help="comma-separated globs for rows: an id (links/fao), a kind (rosters), a section (A), "
        "or what is tested (memberships, transfer, cluster)",
    )
    trials.add_argument("--set-aside", action="store_true", help="also use the data set aside")
    trials.add_argument("--verbose", action="store_true", help="list the runs that failed")
    options = vars(parser.parse_args())
    names = options.pop("names") or list(BENCHMARKS)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]!r}; there are {', '.join(BENCHMARKS)}")
    if options and names != ["trials"]:
        parser.error("these options are for `python -m benchmarks trials` alone")
    if options.get("seed", 0) < 0:
        parser.error("--seed cannot be negative")
    print(machine())
    for name in names:
        pkgutil.resolve_name(f"benchmarks.{BENCHMARKS[name]}")(**options)
