"""Measure the error rates that hdlib states, and print them as Markdown tables."""

import argparse
from collections.abc import Callable, Iterator

from benchmarks.calibration.coefficients import columns, treatment
from benchmarks.calibration.confidence_sets import confidence_sets
from benchmarks.calibration.edges import edges
from benchmarks.calibration.endogeneity import endogeneity
from benchmarks.calibration.selection import halves, knockoffs
from benchmarks.calibration.settings import Row

Study = Callable[[int], Iterator[Row]]
# Each study, with its usual number of replications a row.
STUDIES: dict[str, tuple[Study, int]] = {
    study.__name__: (study, times)
    for study, times in [
        (treatment, 1000), (columns, 300), (halves, 60), (knockoffs, 50), (edges, 20),
        (endogeneity, 100), (confidence_sets, 40),
    ]
}  # fmt: skip


def report(study: Study, times: int) -> None:
    """Print a study's table, a row at a time."""
    print(f"\n{study.__doc__} {times} replications a row.\n")
    for number, row in enumerate(study(times)):
        if number == 0:
            print(f"| {' | '.join(row)} |\n|{'---|' * len(row)}")
        cells = [cell if isinstance(cell, str) else f"{cell:.3f}" for cell in row.values()]
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    """Run the studies that the command line names, or all of them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(STUDIES), default=list(STUDIES))
    parser.add_argument("--times", type=int, help="replications a row, in place of the usual")
    options = parser.parse_args()
    for name in options.only:
        study, times = STUDIES[name]
        report(study, options.times or times)


if __name__ == "__main__":
    main()
