#!/usr/bin/env python3
"""Plant faults in real backends, one at a time, and count how many cclint reports.

A mutant is caught if it has a finding that the original lacks. One that is not caught is
harmless if `cclint diff` proves its layouts unchanged; the rest are listed.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
CONVENTION = re.compile(r"def\s+(\w+)\s*:\s*CallingConv<\[")
REGISTER_LIST = re.compile(r"CCAssignToReg<\[\s*(\w+)")
SLOT = re.compile(r"CCAssignToStack<\s*(\d+)")
COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//.*')
LEVELS = ["note", "warning", "error"]


@dataclass(frozen=True)
class Rule:
    file: Path
    convention: str
    list_start: int
    start: int
    end: int
    text: str
    is_last: bool


@dataclass(frozen=True)
class Mutant:
    file: Path
    text: str
    description: str


@dataclass(frozen=True)
class Backend:
    """Comments are blanked out of `texts`, so that no mutation lands in one."""

    texts: dict[Path, str]
    rules: list[Rule]
    model: Json

    def edited(self, file: Path, start: int, end: int, replacement: str, what: str) -> Mutant:
        text = self.texts[file]
        line = text.count("\n", 0, end - len(text[start:end].lstrip())) + 1
        return Mutant(file, text[:start] + replacement + text[end:], f"{file.name}:{line}: {what}")

    def is_in_lowering(self, file: Path, offset: int) -> bool:
        """Code that only asks whether a tail call is possible places nothing."""
        methods = re.findall(r"^\S[^;(]*?::\s*(\w+)\(", self.texts[file][:offset], re.MULTILINE)
        return "ISelLowering" in file.name and not any("TailCall" in name for name in methods[-1:])

    def bodies(self, method: str) -> Iterator[tuple[Path, tuple[int, int]]]:
        for file, text in self.texts.items():
            for found in re.finditer(rf"::\s*{method}\([^;{{]*(\{{.*?\n\}})", text, re.DOTALL):
                yield file, found.span(1)


def rules_in(file: Path, text: str) -> Iterator[Rule]:
    for convention in CONVENTION.finditer(text):
        depth, start = 0, convention.end()
        for token in re.compile(r'"[^"]*"|[][<>(),]').finditer(text, start):
            depth += (token[0] in "[<(") - (token[0] in "]>)")
            if depth < 0 or (depth == 0 and token[0] == ","):
                rule = text[start : token.start()]
                if rule.strip():
                    yield Rule(file, convention[1], convention.end(), start, token.end(), rule, depth < 0)
                start = token.end()
            if depth < 0:
                break


def drop_stack_rule(backend: Backend) -> Iterator[Mutant]:
    for rule in backend.rules:
        if SLOT.search(rule.text) and not rule.convention.startswith("Ret"):
            yield backend.edited(rule.file, rule.start, rule.end - rule.is_last, "", "dropped")


def hoist_catch_all(backend: Backend) -> Iterator[Mutant]:
    for rule in backend.rules:
        is_catch_all = re.match(r"\s*(CCIfType<\[[^]]*\],\s*)?CCAssignToStack<", rule.text)
        if is_catch_all and REGISTER_LIST.search(backend.texts[rule.file], rule.list_start, rule.start):
            line = backend.texts[rule.file].count("\n", 0, rule.end) + 1
            moved = rule.text + "," + backend.texts[rule.file][rule.list_start : rule.start]
            yield backend.edited(
                rule.file, rule.list_start, rule.end - rule.is_last, moved, f"line {line} hoisted"
            )


def shrink_slot(backend: Backend) -> Iterator[Mutant]:
    for rule in backend.rules:
        if (slot := SLOT.search(rule.text)) and int(slot[1]) > 1:
            start, end = (rule.start + at for at in slot.span(1))
            yield backend.edited(rule.file, start, end, str(int(slot[1]) // 2), f"halved {slot[1]}")


def swap_register_width(backend: Backend) -> Iterator[Mutant]:
    registers = backend.model["registers"]
    in_a_class = {name for members in backend.model["register_classes"].values() for name in members}
    for rule in backend.rules:
        if (first := REGISTER_LIST.search(rule.text)) and first[1] in registers:
            wider = (name for name, it in registers.items() if first[1] in it["subregs"] and "_" not in name)
            others = [name for name in [*registers[first[1]]["subregs"], *wider] if name in in_a_class]
            start, end = (rule.start + at for at in first.span(1))
            for other in others[:1]:
                yield backend.edited(rule.file, start, end, other, f"{first[1]} became {other}")


def strip_sub_registers(backend: Backend) -> Iterator[Mutant]:
    listed = set(re.findall(r"\w+", " ".join(rule.text for rule in backend.rules)))
    nested = {name for name, it in backend.model["registers"].items() if listed & set(it["subregs"])}
    for file, text in backend.texts.items():
        for found in re.finditer(r"def\s+(\w+)\s*:[^;{]*;", text):
            if found[1] in nested & listed:
                body = " { let SubRegs = []; let SubRegIndices = []; }"
                yield backend.edited(file, found.end() - 1, found.end(), body, f"{found[1]} lost its SubRegs")


def save_result_register(backend: Backend) -> Iterator[Mutant]:
    """Saves a result register in every list, since only the C++ says which list is in force."""
    for rule in backend.rules:
        # Swift's registers are in the save lists already.
        is_result = rule.convention.startswith("Ret") and "CCIfSwift" not in rule.text
        if is_result and (first := REGISTER_LIST.search(rule.text)):
            for file, text in backend.texts.items():
                saved, count = re.subn(r"CalleeSavedRegs<\s*\(add\s+(?=[\w(])", rf"\g<0>{first[1]}, ", text)
                if count:
                    yield Mutant(file, saved, f"{file.name}: {first[1]} of {rule.convention} is saved")


def widen_mask(backend: Backend) -> Iterator[Mutant]:
    """Has the caller of an ordinary function rely on the longest save list."""
    lists = backend.model["callee_saved"]
    for file, body in backend.bodies("getCallPreservedMask"):
        for found in list(re.compile(r"\b(\w+)_RegMask").finditer(backend.texts[file], *body))[-1:]:
            longer = [name for name, it in lists.items() if set(it) > set(lists.get(found[1], it))]
            for name in sorted(longer, key=lambda it: -len(lists[it]))[:1]:
                yield backend.edited(file, *found.span(1), name, f"{found[1]} became {name}")


def reserve_on_one_side(backend: Backend) -> Iterator[Mutant]:
    for file, text in backend.texts.items():
        for found in re.finditer(r"(\w+)\.Analyze(FormalArguments|CallOperands)\([^;]*;", text):
            if backend.is_in_lowering(file, found.start()):
                both = f"{{ {found[1]}.AllocateStack(16, Align(16)); {found[0]} }}"
                yield backend.edited(file, *found.span(), both, "reserves 16 bytes first")


def call_with_result_convention(backend: Backend) -> Iterator[Mutant]:
    results = sorted(name for name in backend.model["conventions"] if name.startswith("Ret"))
    for file, text in backend.texts.items():
        for found in re.finditer(r"\.AnalyzeCallOperands\(\s*[\w.]+,\s*([^;]*)\);", text):
            for name in results[:1] if backend.is_in_lowering(file, found.start()) else []:
                yield backend.edited(file, *found.span(1), name, f"the caller uses {name}")


def accept_any_result(backend: Backend) -> Iterator[Mutant]:
    for file, (start, _) in backend.bodies("CanLowerReturn"):
        yield backend.edited(file, start, start + 1, "{ return true;", "accepts every result")


def shrink_slot_in_cpp(backend: Backend) -> Iterator[Mutant]:
    placed = re.compile(r"AllocateStack\((\d+),(?=[^;]*(;[^;]*)?get(Custom)?Mem\(|[^;]*\)\s*,\s*LocVT)")
    for file, text in backend.texts.items():
        for found in placed.finditer(text):
            yield backend.edited(file, *found.span(1), str(int(found[1]) // 2), f"halved {found[1]}")


MUTATIONS: list[Callable[[Backend], Iterator[Mutant]]] = [
    drop_stack_rule,
    hoist_catch_all,
    shrink_slot,
    swap_register_width,
    strip_sub_registers,
    save_result_register,
    widen_mask,
    reserve_on_one_side,
    call_with_result_convention,
    accept_any_result,
    shrink_slot_in_cpp,
]


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


def findings(cclint: Path, folder: Path) -> Counter[tuple[str, str, str]]:
    found = json.loads(run(cclint, "check", folder, "--pedantic", "--format=json").stdout)["findings"]
    told = ((it, [it["message"], *(label["message"] for label in it["related"])]) for it in found)
    return Counter((it["level"], it["lint"], message) for it, messages in told for message in messages)


def copy_in_tree(original: Path, scratch: Path) -> Path:
    """A backend needs the headers and the target parsers around it."""
    llvm = original.resolve().parents[2]
    folder = Path(shutil.copytree(original, scratch / "lib/Target" / original.name))
    for shared in ["include", "lib/TargetParser", "lib/Support"]:
        (scratch / shared).symlink_to(llvm / shared)
    return folder


def outcomes(cclint: Path, original: Path, count: int) -> Iterator[tuple[str, str, str]]:
    """The kind, the outcome and the description of up to `count` mutants of each kind."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = copy_in_tree(original, Path(scratch))
        files = sorted([*folder.glob("*.td"), *folder.glob("*.cpp")])
        texts = {file: COMMENT.sub(lambda it: it[1] or "", file.read_text()) for file in files}
        rules = [rule for file, text in texts.items() for rule in rules_in(file, text)]
        if not rules:
            return
        backend = Backend(texts, rules, json.loads(run(cclint, "dump", rules[0].file).stdout))
        before = findings(cclint, folder)
        for mutation in MUTATIONS:
            mutants = list({mutant.text: mutant for mutant in mutation(backend)}.values())
            for mutant in random.Random(1).sample(mutants, min(count, len(mutants))):
                saved = mutant.file.read_bytes()
                mutant.file.write_text(mutant.text)
                levels = [level for level, _, _ in findings(cclint, folder) - before]
                if levels:
                    outcome = "noted" if max(levels, key=LEVELS.index) == "note" else "caught"
                else:
                    is_equal = run(cclint, "diff", original, folder).returncode == 0
                    outcome = "harmless" if is_equal else "missed"
                mutant.file.write_bytes(saved)
                yield mutation.__name__, outcome, mutant.description


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cclint", type=Path)
    parser.add_argument("llvm", type=Path, help="the folder that holds lib/Target and include")
    parser.add_argument("targets", nargs="*", help="default: all")
    parser.add_argument("--count", type=int, default=4, help="the most mutants of one kind in one backend")
    args = parser.parse_args()
    folders = sorted(path for path in (args.llvm / "lib/Target").iterdir() if path.is_dir())
    tally: Counter[tuple[str, str]] = Counter()
    for folder in (folder for folder in folders if not args.targets or folder.name in args.targets):
        for kind, outcome, description in outcomes(args.cclint, folder, args.count):
            tally[kind, outcome] += 1
            if outcome in ("missed", "noted"):
                print(f"{outcome}: {kind}: {description}", flush=True)
    columns = ["caught", "noted", "harmless", "missed"]
    print("| Mutation | " + " | ".join(columns) + " |\n|---|---|---|---|---|")
    for kind in (mutation.__name__ for mutation in MUTATIONS):
        print(f"| {kind} | " + " | ".join(str(tally[kind, outcome]) for outcome in columns) + " |")


if __name__ == "__main__":
    main()
