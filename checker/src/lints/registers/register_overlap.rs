use itertools::{Itertools, iproduct};

use super::look_alikes::{Evidence, Views, families};
use super::{declared_aliases, grants};
use crate::analysis::Analysis;
use crate::backend::Backend;
use crate::exploration::Kind;
use crate::finding::{Finding, Fix, Level};
use crate::layout::{Layout, Place, PlacedArgument};
use crate::lints::support::phrases::listed;
use crate::lints::{Group, Lint};
use crate::target::{RegisterId, RuleId};
use crate::types::{Argument, Signature};

pub(crate) static LINT: Lint = Lint {
    name: "register-overlap",
    group: Group::Registers,
    level: Level::Warning,
    summary: "Two arguments get registers that look like one piece of storage, but LLVM was not told.",
    explanation: "LLVM knows that two registers overlap only from `SubRegs` or `Aliases`; names and encodings play no \
part. Without them it hands out the byte and the word view of one register to two arguments, and one overwrites the \
other.

The evidence is a name that differs only in its width suffix, the same assembly name, the same DWARF number in two \
classes, numbers that put a narrow register inside a wide one whose low part alone is declared, or a \
register without `SubRegs` in a list whose others have them. In a snippet the definitions cannot be seen, so the names alone raise the warning.",
    bad: "include \"llvm/Target/Target.td\"
def R0_b : Register<\"r0b\">;
def R0_w : Register<\"r0w\">;
def CC_Toy : CallingConv<[
  CCIfType<[i8], CCAssignToReg<[R0_b]>>,
  CCIfType<[i16], CCAssignToReg<[R0_w]>>,
  CCAssignToStack<2, 2>
]>;",
    good: "include \"llvm/Target/Target.td\"
def low : SubRegIndex<8>;
def R0_b : Register<\"r0b\">;
def R0_w : Register<\"r0w\"> { let SubRegs = [R0_b]; let SubRegIndices = [low]; }
def CC_Toy : CallingConv<[
  CCIfType<[i8], CCAssignToReg<[R0_b]>>,
  CCIfType<[i16], CCAssignToReg<[R0_w]>>,
  CCAssignToStack<2, 2>
]>;",
    check,
};

/// How many pairs of a family are tried for the shortest witness.
const MAX_TRIED_PAIRS: usize = 24;

fn check(backend: &Backend) -> Vec<Finding> {
    let used =
        backend.analyses().iter().flat_map(|analysis| &analysis.vocabulary.registers).copied().collect();
    let families = families(&backend.target, used);
    families.iter().filter_map(|family| report(backend, family)).chain(in_cpp(backend)).collect()
}

/// C++ can hand out a register without marking it.
fn in_cpp(backend: &Backend) -> impl Iterator<Item = Finding> {
    let target = &backend.target;
    backend.native_placings().filter_map(|placing| {
        let Place::Register(name) = placing.part.place else { return None };
        let mut earlier =
            placing.run.layout.arguments[..placing.index].iter().flat_map(PlacedArgument::registers);
        let other = earlier.find(|it| target.alias(target.register_ids[it], target.register_ids[&name]))?;
        let finding =
            LINT.at_placing(placing, format!("{name} is given to a value while {other} holds another"));
        Some(finding.help("take the register with `AllocateReg`, which marks it and all that overlap it"))
    })
}

fn report(backend: &Backend, family: &[Views<'_>]) -> Option<Finding> {
    let target = &backend.target;
    let pairs = family.iter().flat_map(|views| views.undeclared.iter().map(move |&pair| (views, pair)));
    let position = |id| backend.register_uses(id).iter().map(|used| used.position).min();
    let pairs = pairs
        .sorted_by_cached_key(|&(_, (a, b))| position(a).zip(position(b)).map_or(usize::MAX, |(a, b)| a + b));
    let tries = pairs.take(MAX_TRIED_PAIRS).cartesian_product(backend.analyses());
    let clashes =
        tries.filter_map(|((views, pair), analysis)| Some((views, pair, analysis, clash(analysis, pair)?)));
    let (views, (narrow, wide), _, (rule, layout)) =
        clashes.min_by_key(|(_, (_, wide), analysis, (_, layout))| {
            (
                !is_placed(layout),
                !analysis.is_for_arguments(),
                layout.arguments.len(),
                std::cmp::Reverse(target[*wide].bits),
            )
        })?;

    let names = listed(views.registers.iter().map(|&id| target[id].name));
    let (narrow_name, wide_name) = (target[narrow].name, target[wide].name);
    let why = match views.evidence {
        Evidence::Name { .. } => "look like views of one register".to_owned(),
        Evidence::AssemblyName(name) => format!("are each written `{name}` in assembly"),
        Evidence::Inside { .. } => {
            "seem by their numbers to overlap, and only the low part is declared".to_owned()
        }
        Evidence::Neighbours { .. } => "seem meant to overlap, as their neighbours do".to_owned(),
        Evidence::DwarfNumber(number) => format!("share the DWARF number {number}"),
    };
    let consequence = match target[narrow].is_inferred {
        true => "and unless their definitions say so, LLVM gives them to different arguments".to_owned(),
        false => format!("but LLVM gives {narrow_name} and {wide_name} to different values"),
    };
    let finding = LINT
        .at_register(backend, rule, wide, format!("{names} {why}, {consequence}"))
        .label(target[narrow].span, format!("{narrow_name} is not declared a part of {wide_name}"))
        .help(format!(
            "list {narrow_name} in the `SubRegs` of {wide_name}, and likewise for the rest of the family; then taking one blocks the other"
        ));
    let pairs = family.iter().flat_map(|views| &views.undeclared).copied().collect_vec();
    let fix =
        Fix::changing_abi("Declare the overlaps with `Aliases`", declared_aliases::declare(backend, &pairs));
    Some(finding.guessed().fix(fix).shown_by(Some(layout).filter(is_placed)))
}

/// The overlap that a snippet's layouts assume may leave the second argument no register at all.
fn is_placed(layout: &Layout) -> bool {
    layout.arguments.iter().all(PlacedArgument::is_placed)
}

/// The rule that hands out the second register, and a layout that needs both.
fn clash(analysis: &Analysis, (a, b): (RegisterId, RegisterId)) -> Option<(RuleId, Layout)> {
    if ![a, b].iter().all(|id| analysis.vocabulary.registers.contains(id)) {
        return None;
    }
    // Registers that do not alias are explored apart, so two witnesses are joined.
    let taking = |id| {
        analysis
            .up_to(Kind::Compound)
            .witness(|trace, input| grants(trace, input).any(|grant| grant.register == id))
    };
    let (first, second) = (taking(a)?, taking(b)?);
    let rule = second.occurrence.trace.last().placing_rule()?;
    // Each witness has its plainest machine, and one of the two may serve both.
    let is_on_machines = first.layout.machine.is_some();
    let call_sets = first.call_set.meet(&second.call_set).map_or_else(
        || if is_on_machines { vec![second.call_set.clone(), first.call_set.clone()] } else { Vec::new() },
        |it| vec![it],
    );
    let target = &analysis.program.target;
    let [first, second] = [&first, &second].map(|witness| &witness.layout.signature.arguments[..]);
    // What fills the registers before one of them may block the other, so both orders are tried.
    // It may also lead up to the other already, and then one more value is enough.
    let last = |all: &[Argument]| all[all.len() - 1..].to_vec();
    let orders = [
        [first, second].concat(),
        [second, first].concat(),
        [first, &last(second)].concat(),
        [second, &last(first)].concat(),
    ];
    let has_both = |layout: &Layout| {
        let given = layout.arguments.iter().flat_map(|argument| argument.registers()).collect_vec();
        given.contains(&target[a].name)
            && (given.contains(&target[b].name)
                || target.alias(a, b) && layout.arguments.len() == orders[0].len())
    };
    let prefixes = orders.iter().flat_map(|order| (2..=order.len()).map(|length| &order[..length]));
    iproduct!(&call_sets, prefixes)
        .filter_map(|(call_set, prefix)| {
            let named = (call_set.is_variadic == Some(true)).then_some(prefix.len());
            analysis.lay_out(&Signature { arguments: prefix.to_vec(), named }, call_set)
        })
        .filter(has_both)
        .find_or_first(is_placed)
        .map(|layout| (rule, layout))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::{fixed, messages};

    fn with(registers: &str, first_rule: &str) -> Vec<String> {
        let spec = format!(
            "include \"llvm/Target/Target.td\"\n{registers}
            def CC : CallingConv<[CCIfType<[i32], {first_rule}>, CCIfType<[i64], CCAssignToRegWithShadow<[X], [Y]>>, CCAssignToStack<8, 8>]>;"
        );
        messages(&LINT, &spec)
    }

    #[test]
    fn assembly_names_and_dwarf_numbers_are_evidence() {
        let same_name = r#"def W : Register<"r0">; def X : Register<"r0">; def Y : Register<"y">;"#;
        let expected =
            "warning: W and X are each written `r0` in assembly, but LLVM gives W and X to different values";
        assert_eq!(with(same_name, "CCAssignToReg<[W]>"), [expected]);
        let same_number = r#"def W : Register<"w">, DwarfRegNum<[3]>; def X : Register<"x">, DwarfRegNum<[3]>; def Y : Register<"y">;"#;
        assert_eq!(with(same_number, "CCAssignToReg<[W]>").len(), 1);
    }

    #[test]
    fn shadows_can_keep_the_two_apart() {
        let registers = r#"def Y : Register<"r0">; def X : Register<"r0">;"#;
        assert_eq!(with(registers, "CCAssignToRegWithShadow<[Y], [X]>"), [""; 0]);
    }

    #[test]
    fn a_witness_never_has_an_unplaced_value() {
        let witness = |wide: &str| {
            let spec = format!(
                "def RetCC : CallingConv<[CCIfType<[i8], CCAssignToReg<[R0_b]>>, CCIfType<[i32], CCAssignToReg<[{wide}]>>]>;"
            );
            let findings = crate::fixture::Fixture::new(&spec).findings();
            findings
                .into_iter()
                .find(|finding| finding.lint == LINT.name)
                .unwrap()
                .witness
                .map(|layout| layout.places())
        };
        assert_eq!(witness("R0_d"), None);
        assert_eq!(witness("R0_d, R4_d").unwrap(), "R0_b, R4_d");
    }

    #[test]
    fn so_is_the_one_register_of_a_list_without_parts() {
        let spec = |parts: &str| {
            format!(
                r##"include "llvm/Target/Target.td"
        def low : SubRegIndex<32>;
        foreach i = 0...2 in def S#i : Register<"s"#i>;
        class Wide<string name, Register part> : RegisterWithSubRegs<name, [part]> {{ let SubRegIndices = [low]; }}
        def A : Wide<"a", S0>; def B : Wide<"b", S1>; def C : {parts};
        def CC : CallingConv<[
          CCIfType<[i32], CCAssignToReg<[S0, S1, S2]>>, CCIfType<[i64], CCAssignToReg<[A, B, C]>>, CCAssignToStack<8, 8>]>;"##
            )
        };
        assert_eq!(messages(&LINT, &spec(r#"Wide<"c", S2>"#)), [""; 0]);
        let expected = "warning: S2 and C seem meant to overlap, as their neighbours do, but LLVM gives S2 and C to different values";
        assert_eq!(messages(&LINT, &spec(r#"Register<"c">"#)), [expected]);
    }

    #[test]
    fn the_witness_fits_a_convention_that_has_few_registers() {
        let spec = r##"include "llvm/Target/Target.td"
        def low : SubRegIndex<8>;
        foreach i = 0...3 in def B#i : Register<"r"#i>;
        foreach i = [0, 1, 3] in def W#i : RegisterWithSubRegs<"r"#i, [!cast<Register>("B"#i)]> { let SubRegIndices = [low]; }
        def W2 : Register<"r2">;
        def RetCC : CallingConv<[
          CCIfType<[i8], CCAssignToReg<[B0, B1, B2, B3]>>, CCIfType<[i16], CCAssignToReg<[W0, W1, W2, W3]>>]>;"##;
        let findings = crate::fixture::Fixture::new(spec).findings();
        let finding = findings.into_iter().find(|it| it.lint == LINT.name).unwrap();
        assert_eq!(finding.witness.unwrap().places(), "W0 W1 W2 W3, B2");
    }

    #[test]
    fn a_partly_declared_family_is_found_and_mended() {
        let spec = r##"include "llvm/Target/Target.td"
        def low : SubRegIndex<8>;
        foreach i = 0...3 in def A#i#b : Register<"a" # i>;
        foreach i = [0, 2] in def A#i#w : RegisterWithSubRegs<"aw" # i, [!cast<Register>("A" # i # "b")]> { let SubRegIndices = [low]; }
        def CC : CallingConv<[
          CCIfType<[i8], CCAssignToReg<[A0b, A1b, A2b, A3b]>>, CCIfType<[i16], CCAssignToReg<[A0w, A2w]>>, CCAssignToStack<2, 2>]>;"##;
        let expected = "warning: A1b and A0w seem by their numbers to overlap, and only the low part is declared, but LLVM gives A1b and A0w to different values";
        assert_eq!(messages(&LINT, spec), [expected]);
        assert_eq!(messages(&LINT, &fixed(&LINT, spec)), [""; 0]);
    }
}
