"""Results as lines for the terminal, and as tables for the manual."""

import json
import re
from pathlib import Path
from typing import Any

from task import PEERS

Result = dict[str, Any]

FEW_ELEMENTS = 4096
SECONDS_IN = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3}
MARKED = re.compile(r"(<!-- bench: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def speed(result: Result, timing: Result) -> str:
    """Gelem/s, or the time of a call too small for a rate to mean much."""
    seconds = timing["seconds"]
    if result["elements"] >= FEW_ELEMENTS:
        text = figure(result["elements"] / seconds / 1e9)
    else:
        unit = "ns" if seconds < 1e-6 else "µs" if seconds < 1e-3 else "ms"
        text = f"{figure(seconds / SECONDS_IN[unit])} {unit}"
    return text + " (wrong)" * (not timing["correct"])


def best_peer(result: Result) -> Result | None:
    peers = [one for one in result["others"] if one["name"].startswith(PEERS) and one["correct"]]
    return min(peers, key=lambda peer: peer["seconds"], default=None)


def ratio(result: Result) -> float:
    """Our speed over the best peer's; 0 if there is no peer."""
    best = best_peer(result)
    return best["seconds"] / result["ours"]["seconds"] if best else 0


def cells(result: Result) -> list[str]:
    """The work, our speed, the best peer's, the ratio, and the other speeds."""
    best = best_peer(result)
    named = {one["name"]: f"{one['name']} {speed(result, one)}" for one in result["others"]}
    compared = [named.pop(best["name"]), f"{figure(ratio(result))}x"] if best else ["", ""]
    return [result["work"], speed(result, result["ours"]), *compared, "; ".join(named.values())]


def line(result: Result) -> str:
    work, ours, peer, times, others = cells(result)
    spread = f"±{result['ours']['spread']:.0%}"
    return f"{result['device']} {work:<46} {ours:>8} {spread:<4} {times:>7}  {peer:<16} {others}"


def table(report: Result, rows: list[Result]) -> str:
    machine, found = report["machine"], report["machine"]["found"]
    device = found["GPU"] if rows[0]["device"] == "gpu" else f"{machine['cpu']} ({machine['isa']})"
    names = {other["name"] for row in rows for other in row["others"]}
    peers = [f"{name} {version}" for name, version in found.items() if name in names]
    heading = [["Work", "cumatrix", "Best peer", "Ratio", "Others"], ["---", "--:"] * 2 + ["---"]]
    body = "".join(f"| {' | '.join(one)} |\n" for one in [*heading, *map(cells, rows)])
    return f"\n{', '.join([device, *peers])}; {report['date']}.\n\n{body}\n"


def read_tables(file: Path) -> dict[str, str]:
    try:
        report = json.loads(file.read_bytes())
        return {name: table(report, rows) for name, rows in report["sections"].items() if rows}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SystemExit(f"{file} is not the benchmark's JSON: {error!r}") from error


def update_page(page: Path, files: list[Path]) -> None:
    """A table comes from the last file that has it; one that none has stays as it is."""
    tables = {name: text for file in files for name, text in read_tables(file).items()}
    old = page.read_text(encoding="utf-8")
    new = MARKED.sub(lambda m: m[1] + tables[m[2]] + m[3] if m[2] in tables else m[0], old)
    if new != old:
        page.write_text(new, encoding="utf-8")
