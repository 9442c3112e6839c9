"""Turns the results of the runs into a Markdown table and a plot."""

import statistics
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from cells import FILE_CELLS, OURS


@dataclass
class Outcome:
    """All the runs of one contestant in one cell."""

    samples: dict[str, list[float]] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    def median(self, unit: str) -> float | None:
        samples = self.samples.get(unit)
        return statistics.median(samples) if samples else None


# By cell, and then by contestant.
Results = dict[str, dict[str, Outcome]]


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 999.5 else f"{value:.3g}"


def rows_of_cell(cell: str, outcomes: dict[str, Outcome]) -> list[list[str]]:
    ours = next((outcomes[name] for name in OURS if name in outcomes), None)
    units = dict.fromkeys(u for o in outcomes.values() for u in o.samples)
    rows = []
    for unit in units or [""]:
        our_median = ours.median(unit) if ours else None
        for name, outcome in outcomes.items():
            figures = ["", "", ""]
            if (median := outcome.median(unit)) is not None:
                samples = outcome.samples[unit]
                figures[0] = number(median)
                figures[1] = f"{number(min(samples))}-{number(max(samples))}"
                if our_median and median and outcome is not ours:
                    figures[2] = number(our_median / median)
            failures = outcome.failures
            rows.append([cell, unit, name, *figures,
                         f"{len(failures)}: {failures[0]}" if failures else ""])
    return rows


def table(results: Results) -> str:
    rows = [["cell", "unit", "contestant", "median", "range", "ours / theirs",
             "failed runs"]]
    for cell, outcomes in results.items():
        rows += rows_of_cell(cell, outcomes)
    widths = [max(map(len, column)) for column in zip(*rows)]
    widths[-1] = len(rows[0][-1])
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |"
                     for row in rows)


def plot(results: Results, path: Path) -> bool:
    """Draws the file cells as SVG. Returns false if none was run."""
    cells = [cell for cell in FILE_CELLS if cell.name in results]
    if not cells:
        return False
    names = list(results[cells[0].name])
    data = ["cell " + " ".join(names)]
    for cell in cells:
        medians = (results[cell.name][name].median("MB/s") for name in names)
        data.append(f'"to {cell.receivers}, {cell.loss_percent}% loss" ' +
                    " ".join(str(median or 0) for median in medians))
    script = Path(__file__).with_name("files.gnuplot").read_text()
    with path.open("w") as svg:
        subprocess.run(["gnuplot"], stdout=svg, text=True, check=True,
                       input="\n".join(["$rates << END", *data, "END",
                                        f"contestants = {len(names)}", script]))
    return True
