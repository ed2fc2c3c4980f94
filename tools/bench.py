#!/usr/bin/env python3
"""Time cclint beside llvm-tblgen and tblgen-lsp-server on an LLVM checkout. Linux only."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from growth import CHECKED, COMPARED, HEADER, Files, conventions, tablegen
from lsp_client import Client

DEAD_RULE = "def CC_Bench : CallingConv<[CCAssignToStack<4, 4>, CCAssignToStack<8, 8>]>;"
EDITS_PER_TURN = 4
CPP_EDITS = {
    "In a function that no call runs": "static SDValue combineSelect(",
    "In `LowerCall`": "X86TargetLowering::LowerCall(",
    "Outside any function": "using namespace llvm;",
}

T = TypeVar("T")
# Seconds, and MiB at the peak.
Cost = tuple[float, float]


def seconds_for(command: list[str | Path]) -> float:
    start = time.perf_counter()
    run = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
    # Findings and differences make cclint exit with 1.
    if run.returncode > (command[1] in ("check", "diff")) or run.returncode < 0:
        raise subprocess.CalledProcessError(run.returncode, command)
    return time.perf_counter() - start


def median_seconds(command: list[str | Path], runs: int) -> float:
    return statistics.median(seconds_for(command) for _ in range(runs))


def medians(rows: Iterable[tuple[float, ...]]) -> list[float]:
    return [statistics.median(column) for column in zip(*rows, strict=True)]


def root_of(folder: Path) -> Path:
    """The shortest name that includes LLVM's Target.td."""
    roots = [file for file in folder.glob("*.td") if HEADER.strip() in file.read_text()]
    return min(roots, key=lambda file: (file.stem != folder.name, len(file.name)))


def cold(args: argparse.Namespace) -> None:
    print("| Backend | llvm-tblgen | cclint check | Ratio |\n|---|--:|--:|--:|")
    for folder in sorted(path for path in (args.llvm / "lib/Target").iterdir() if path.is_dir()):
        includes: list[str | Path] = ["-I", args.llvm / "include", "-I", folder]
        tblgen = [args.tblgen, "-gen-callingconv", *includes, root_of(folder)]
        # They take turns, so that both meet the same load on the machine.
        peer, ours = medians(
            (seconds_for(tblgen), median_seconds([args.cclint, "check", folder], 3))
            for _ in range(args.peer_runs)
        )
        print(
            f"| {folder.name} | {peer * 1000:.0f} ms | {ours * 1000:.0f} ms | {peer / ours:.1f} |", flush=True
        )


def middle_gap(file: Path) -> int:
    """A blank line between two statements, near the middle."""
    lines = file.read_text().splitlines()
    gaps = [at for at in range(1, len(lines)) if not lines[at] and lines[at - 1].endswith(">;")]
    return min(gaps, key=lambda at: abs(at - len(lines) // 2))


def type_and_delete(client: Client, line: int, fault: str) -> tuple[float, float]:
    return client.time_edit(line, "", fault), client.time_edit(line, fault, "")


def type_a_new_rule(client: Client, lines: list[str], size: int) -> tuple[float, float, float]:
    """The seconds to type it, to hover over another rule meanwhile, and to delete it."""
    line = lines.index("", lines.index("def CC_X86_64_C : CallingConv<["))
    at = {"line": next(n for n in range(line, len(lines)) if "CCAssignToReg" in lines[n]), "character": 4}
    dead = f"CCIfType<[f64], CCAssignToStack<{size}, 8>>, CCIfType<[f64], CCAssignToStack<8, 8>>,"
    return *client.time_edit_and_hover(line, dead, at), client.time_edit(line, dead, "")


def type_in_cpp(cclint: Path, folder: Path, start: str, edits: int) -> float:
    """The seconds for a declaration that is typed on the first blank line after `start`."""
    file = next(file for file in sorted(folder.glob("*ISelLowering*.cpp")) if start in file.read_text())
    text, client = file.read_text(), Client([str(cclint), "lsp"], file)
    line = text.count("\n", 0, text.index("\n\n", text.index(start))) + 1
    typed = ["", *(f"int Typed{edit};" for edit in range(edits))]
    seconds = statistics.median(client.time_check(line, old, new) for old, new in pairwise(typed))
    client.close()
    return seconds


def editing(args: argparse.Namespace) -> None:
    folder = args.llvm / "lib/Target/X86"
    root, file = folder / "X86.td", folder / "X86CallingConv.td"
    includes = [f"--tablegen-extra-dir={path.resolve()}" for path in (args.llvm / "include", folder)]
    peer, lines = Client([args.server, *includes], root), file.read_text().splitlines()
    adding, changing = (Client([str(args.cclint), "lsp"], file) for _ in range(2))
    of_peer, additions, changes = [], [], []
    for turn in range(args.peer_runs):
        of_peer.append(type_and_delete(peer, middle_gap(root), "class ;"))
        edits = range(turn * EDITS_PER_TURN, (turn + 1) * EDITS_PER_TURN)
        additions += [type_and_delete(adding, middle_gap(file), DEAD_RULE) for _ in edits]
        changes += [type_a_new_rule(changing, lines, 8 * (edit + 1)) for edit in edits]
    # A peer that stops at a syntax error is quick to report it, so the slower direction counts.
    peer_seconds, peer_memory = max(medians(of_peer)), peer.close()
    typed, hover, deleted = medians(changes)
    print("| Server and edit | Edit to diagnostics | Ratio | Peak memory | Ratio |\n|---|--:|--:|--:|--:|")
    for name, seconds, memory in [
        (f"{Path(args.server).name}, a syntax error", peer_seconds, peer_memory),
        ("cclint, a new convention", max(medians(additions)), adding.close()),
        ("cclint, a new rule in `CC_X86_64_C`", max(typed, deleted), changing.close()),
    ]:
        time_cells = f"{seconds * 1000:.0f} ms | {peer_seconds / seconds:.0f}"
        print(f"| {name} | {time_cells} | {memory:.0f} MiB | {peer_memory / memory:.1f} |")
    print(f"\nA hover that follows the new rule at once takes {hover * 1000:.0f} ms.")
    print("\n| An edit to the C++ | Edit to diagnostics |\n|---|--:|")
    for name, start in CPP_EDITS.items():
        seconds = type_in_cpp(args.cclint, folder, start, args.peer_runs * EDITS_PER_TURN)
        print(f"| {name} | {seconds * 1000:.0f} ms |")


def write(folder: Path, files: Files) -> Path:
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def cost_of_check(cclint: Path, scratch: Path, files: Files) -> Cost:
    folder = write(scratch / "backend", files)
    seconds = median_seconds([cclint, "check", folder], 5)
    return seconds, Client([str(cclint), "lsp"], folder / "Bench.td").close()


def cost_of_diff(cclint: Path, scratch: Path, versions: tuple[Files, Files]) -> Cost:
    command: list[str | Path] = [cclint, "diff", *map(write, [scratch / "old", scratch / "new"], versions)]
    seconds = median_seconds(command, 3)
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return seconds, os.wait4(process.pid, 0)[2].ru_maxrss / 1024


def type_new_names(cclint: Path, file: Path, edits: int) -> Cost:
    client, line, seconds = Client([str(cclint), "lsp"], file), len(file.read_text().splitlines()) - 1, 0.0
    for n in range(edits // 2):
        fault = f'def Typed{n} : CallingConv<[CCIf<"has{n}()", CCAssignToReg<[Missing{n}]>>]>;'
        seconds += sum(type_and_delete(client, line, fault))
    return seconds, client.close()


def cost_of_typing(cclint: Path, scratch: Path, edits: int) -> Cost:
    """Every edit brings names that the server has not met."""
    file = write(scratch / "backend", tablegen(conventions(1) + "\n")) / "Bench.td"
    seconds, memory = medians(type_new_names(cclint, file, edits) for _ in range(3))
    return seconds, memory


def print_growth(
    name: str, cost: Callable[[Path, Path, T], Cost], cclint: Path, of: Callable[[int], T]
) -> None:
    costs = []
    for factor in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            costs.append(cost(cclint, Path(scratch), of(factor)))
    cells = [f"{seconds * 1000:.0f} ms, {memory:.0f} MiB" for seconds, memory in costs]
    ratios = ", ".join(f"{large / small:.1f}" for small, large in zip(*costs, strict=True))
    print(f"| {name} | {' | '.join(cells)} | {ratios} |", flush=True)


def growth(args: argparse.Namespace) -> None:
    print("| Input | As it is | Ten times that | Ratios |\n|---|--:|--:|--:|")
    # These come first, since a child's peak memory starts from this process's.
    for name, versions in COMPARED.items():
        print_growth(name, cost_of_diff, args.cclint, versions)
    for name, backend in CHECKED.items():
        print_growth(name, cost_of_check, args.cclint, backend)
    print_growth("200 edits with new names", cost_of_typing, args.cclint, lambda factor: 200 * factor)


def main() -> None:
    parts = {part.__name__: part for part in (cold, editing, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cclint", type=lambda path: Path(path).resolve(), help="a release build")
    parser.add_argument("llvm", type=Path, help="the folder that holds lib/Target and include")
    parser.add_argument("--tblgen", default="llvm-tblgen-19")
    parser.add_argument("--server", default="tblgen-lsp-server-22")
    parser.add_argument("--peer-runs", type=int, default=5)
    parser.add_argument("--only", choices=parts, action="append")
    args = parser.parse_args()
    for name in args.only or parts:
        parts[name](args)
        print()


if __name__ == "__main__":
    main()
