#!/usr/bin/env python3
"""Time cclint beside llvm-tblgen and tblgen-lsp-server on an LLVM checkout. Linux only."""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from lsp_client import Client

DEAD_RULE = "def CC_Bench : CallingConv<[CCAssignToStack<4, 4>, CCAssignToStack<8, 8>]>;"
HEADER = 'include "llvm/Target/Target.td"\n'


def seconds_for(command: list[str | Path]) -> float:
    start = time.perf_counter()
    run = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
    # Findings make cclint exit with 1.
    if run.returncode > ("check" in command) or run.returncode < 0:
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
            f"| {folder.name} | {peer * 1000:.0f} ms | {ours * 1000:.0f} ms | {peer / ours:.0f} |", flush=True
        )


def middle_gap(file: Path) -> int:
    """A blank line between two statements, near the middle."""
    lines = file.read_text().splitlines()
    gaps = [at for at in range(1, len(lines)) if not lines[at] and lines[at - 1].endswith(">;")]
    return min(gaps, key=lambda at: abs(at - len(lines) // 2))


def editing(args: argparse.Namespace) -> None:
    folder = args.llvm / "lib/Target/X86"
    peer = [
        args.server,
        *(f"--tablegen-extra-dir={path.resolve()}" for path in (args.llvm / "include", folder)),
    ]
    print("| Server | Edit to diagnostics | Peak memory |\n|---|--:|--:|")
    for command, file, fault, edits in [
        (peer, folder / "X86.td", "class ;", 3),
        ([str(args.cclint), "lsp"], folder / "X86CallingConv.td", DEAD_RULE, 20),
    ]:
        client, line = Client(command, file), middle_gap(file)
        seconds = [client.time_edit(line, *change) for change in [("", fault), (fault, "")] * edits]
        # A peer that stops at a syntax error is quick to report it, so the slower direction counts.
        median = max(statistics.median(seconds[0::2]), statistics.median(seconds[1::2]))
        print(
            f"| {Path(command[0]).name} on {file.name} | {median * 1000:.0f} ms | {client.close():.0f} MiB |"
        )


def editing_a_rule(args: argparse.Namespace) -> None:
    """Each edit is new, and makes the root of x86-64's C convention be explored again."""
    file = args.llvm / "lib/Target/X86/X86CallingConv.td"
    lines = file.read_text().splitlines()
    line = lines.index("", lines.index("def CC_X86_64_C : CallingConv<["))
    at = {"line": next(n for n in range(line, len(lines)) if "CCAssignToReg" in lines[n]), "character": 4}
    client, seconds = Client([str(args.cclint), "lsp"], file), []
    for size in range(8, 168, 8):
        dead = f"CCIfType<[f64], CCAssignToStack<{size}, 8>>, CCIfType<[f64], CCAssignToStack<8, 8>>,"
        seconds.append(client.time_edit_and_hover(line, dead, at))
        client.time_edit(line, dead, "")
    edit, hover = medians(seconds)
    print("| Edit to diagnostics | Hover meanwhile | Peak memory |\n|--:|--:|--:|")
    print(f"| {edit * 1000:.0f} ms | {hover * 1000:.0f} ms | {client.close():.0f} MiB |")


def registers(count: int) -> str:
    return "".join(f'def R{n} : Register<"r{n}">;\n' for n in range(count))


def convention(name: int, rules: int) -> str:
    listed = "".join(f"CCIfType<[i32], CCAssignToReg<[R{n % 400}]>>,\n" for n in range(rules))
    return f"def CC_{name} : CallingConv<[{listed} CCAssignToStack<4, 4>]>;\n"


# Each at about X86's size, times a factor.
SHAPES: dict[str, Callable[[int], str]] = {
    "400 registers": lambda factor: registers(400 * factor) + convention(0, 8),
    "400 rules": lambda factor: registers(400) + convention(0, 400 * factor),
    "53 conventions": lambda factor: registers(400) + "".join(convention(n, 8) for n in range(53 * factor)),
    "6 MB of text": lambda factor: (
        registers(400)
        + convention(0, 8)
        + "class Op<string text> { string Text = text; }\n"
        + "".join(f'def Op{n} : Op<"{"op " * 28}">;\n' for n in range(55_000 * factor))
    ),
}


def scaling(args: argparse.Namespace) -> None:
    print("| Input | As it is | Ten times that |\n|---|--:|--:|")
    for name, shape in SHAPES.items():
        cells = []
        for factor in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "Bench.td").write_text(HEADER + shape(factor))
                seconds = median_seconds([args.cclint, "check", folder], 3)
                client = Client([str(args.cclint), "lsp"], Path(folder, "Bench.td"))
                cells.append(f"{seconds * 1000:.0f} ms, {client.close():.0f} MiB")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (cold, editing, editing_a_rule, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cclint", type=Path, help="a release build")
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
