"""Generated inputs for the benchmark: each at about X86's size in one respect, times a factor."""

from collections.abc import Callable

HEADER = 'include "llvm/Target/Target.td"\n'

Files = dict[str, str]


def registers(count: int) -> str:
    return "".join(f'def R{n} : Register<"r{n}">;\n' for n in range(count))


def convention(name: int, rules: int, register_count: int = 400, slot: int = 4) -> str:
    listed = "".join(f"CCIfType<[i32], CCAssignToReg<[R{n % register_count}]>>,\n" for n in range(rules))
    return f"def CC_{name} : CallingConv<[{listed} CCAssignToStack<{slot}, 4>]>;\n"


def conventions(count: int, slot: int = 4) -> str:
    return registers(400) + "".join(convention(n, 8, slot=slot) for n in range(count))


def instructions(count: int) -> str:
    text = "class Op<string text> { string Text = text; }\n"
    return text + "".join(f'def Op{n} : Op<"{"op " * 28}">;\n' for n in range(count))


def methods(owner: str, count: int) -> str:
    body = "  if (Op.getOpcode() == ISD::ADD)\n    Op = DAG.getNode(ISD::SUB, DL, MVT::i32, Op, Op);\n" * 12
    return "".join(
        f"SDValue {owner}::lower{n}(SDValue Op, SelectionDAG &DAG) const {{\n{body}  return Op;\n}}\n"
        for n in range(count)
    )


def tablegen(text: str) -> Files:
    return {"Bench.td": HEADER + text}


def with_cpp(file_count: int) -> Files:
    lowering = """SDValue BenchLowering::LowerFormalArguments(const SmallVectorImpl<ISD::InputArg> &Ins) const {
  CCState State;
  State.AnalyzeFormalArguments(Ins, CC_0);
}
"""
    passes = {f"Pass{n}.cpp": methods(f"Pass{n}", 100) for n in range(file_count)}
    return {**tablegen(conventions(1)), "BenchISelLowering.cpp": lowering, **passes}


CHECKED: dict[str, Callable[[int], Files]] = {
    "400 registers": lambda factor: tablegen(registers(400 * factor) + convention(0, 8)),
    "400 rules over 400 registers": lambda factor: tablegen(registers(400) + convention(0, 400 * factor)),
    "240 rules with a register each": lambda factor: tablegen(
        registers(240 * factor) + convention(0, 240 * factor, 240 * factor)
    ),
    "53 conventions": lambda factor: tablegen(conventions(53 * factor)),
    "6 MB of TableGen": lambda factor: tablegen(conventions(1) + instructions(55_000 * factor)),
    "6 MB of C++": lambda factor: with_cpp(54 * factor),
}

# The old version and the new.
COMPARED: dict[str, Callable[[int], tuple[Files, Files]]] = {
    "`diff` of 300 conventions, unchanged": lambda factor: (tablegen(conventions(300 * factor)),) * 2,
    "`diff` of 300 conventions, all changed": lambda factor: (
        tablegen(conventions(300 * factor)),
        tablegen(conventions(300 * factor, slot=8)),
    ),
}
