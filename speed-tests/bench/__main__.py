"""Times cumatrix beside the peers that it finds. Run it as `tools/run bench`."""

import argparse
import json
import sys
from datetime import date
from pathlib import Path
from random import Random

import machine
import numpy as np
import report
import sections
import sweep
from measure import measure_row

MANUAL = Path(__file__).resolve().parents[2] / "docs"


def read_options() -> argparse.Namespace:
    standard, swept = list(sections.all_sections()), list(sweep.all_sections(0))
    parser = argparse.ArgumentParser(
        "tools/run bench",
        description="Times cumatrix beside the peers that it finds, and checks what each gives. "
        "It finds MKL through $MKLROOT, and follows $CUMATRIX_GPU and $OMP_NUM_THREADS.",
        epilog=f"Sections: {', '.join(standard)}. Those of the sweep: {', '.join(swept)}.",
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help="by default, all but the sweep's")
    add("-f", "--filter", default="", metavar="WORDS", help="run only rows that hold each word")
    add("-o", "--output", type=Path, metavar="FILE", help="write the results as JSON")
    add("--sweep", action="store_true", help="add all of the sweep's sections")
    add("-v", "--verbose", action="store_true", help="print every row of the sweep")
    add("--seed", type=int, default=Random().getrandbits(20), help="of the sweep's sizes")
    add("--page", type=Path, nargs="+", metavar="FILE", help="only put results into the manual")
    options = parser.parse_args()
    for name in set(options.sections) - {*standard, *swept}:
        parser.error(f'"{name}" is not a section; try --help')
    if options.output and (options.output.is_dir() or not options.output.parent.is_dir()):
        parser.error(f"{options.output} is a folder, or is not in one")
    options.sections = list(dict.fromkeys(options.sections + swept * options.sweep)) or standard
    return options


def run_sections(
    options: argparse.Namespace, results: dict[str, list[report.Result]], faults: list[str]
) -> None:
    swept = sweep.all_sections(options.seed)
    if swept.keys() & options.sections:
        print(f"The sweep's sizes are those of --seed {options.seed}.")
    for name in options.sections:
        print(f"\n-- {name}")
        rows, budget = (sections.all_sections() | swept)[name]
        for row in rows:
            selected = all(word in str(row) for word in options.filter.split())
            if not selected or (row.task.on_gpu and machine.gpu() is None):
                continue
            try:
                result = measure_row(row, budget)
            except Exception as error:  # for want of memory, say; the other rows still run
                faults.append(f"{row}: {error!r}")
                continue
            if result:
                results.setdefault(name, []).append(result)
                if not result["ours"]["correct"]:
                    faults.append(f"{row}: the result is wrong")
                if options.verbose or name not in swept:
                    print(report.line(result), flush=True)
    sweep.print_worst([row for name in swept for row in results.get(name, [])])


def main() -> str | None:
    """Returns what went wrong."""
    options = read_options()
    if options.page:
        for page in MANUAL.glob("*.md"):
            report.update_page(page, options.page)
        return None
    np.seterr(all="ignore")  # the sweep's parameters overflow on purpose
    described = machine.describe()
    print(f"{described['cpu']}, {described['isa']}, {described['threads']} threads")
    print("Billions of elements a second, or the time of a call; the ratio is to the best peer.")
    results: dict[str, list[report.Result]] = {}
    faults: list[str] = []
    try:
        run_sections(options, results, faults)
    except KeyboardInterrupt:
        faults.append("Interrupted; the results so far are kept")
    if options.output:
        whole = {"date": str(date.today()), "machine": described, "sections": results}
        options.output.write_text(json.dumps(whole, indent=1) + "\n", encoding="utf-8")
    print("\nFound:", ", ".join(f"{name} {version}" for name, version in machine.found.items()))
    for name, reason in machine.lacking.items():
        print(f"Lacking {name}: {reason}")
    return "\n".join(faults) or (None if results else "No row was selected that can run here")


if __name__ == "__main__":
    sys.exit(main())
