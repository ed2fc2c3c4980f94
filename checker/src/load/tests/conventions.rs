use super::*;
use crate::target::{Action, ConventionId, Conversion, Rule, Test};

fn rules(definitions: &str, rules: &str) -> Vec<Rule> {
    let target = clean(&format!("{definitions} def CC : CallingConv<[{rules}]>;"));
    target.conventions.last().unwrap().rules.clone()
}

#[test]
fn a_rule_is_its_guards_and_one_action() {
    let loaded = backend("def CC : CallingConv<[CCIfInReg<CCIfType<[i8, v4f32], CCAssignToReg<[R1]>>>]>;");
    let text = |span| loaded.records.files.iter().find(|file| file.id == loaded.root).unwrap().slice(span);
    let rule = &loaded.target.conventions[0].rules[0];
    assert_eq!(rule.guards[0].test, Test::Predicate("ArgFlags.isInReg()".into()));
    assert_eq!(text(rule.guards[1].span), "CCIfType<[i8, v4f32], CCAssignToReg<[R1]>>");
    assert_eq!(rule.listed_types().map(|ty| ty.value).join(" "), "i8 v4f32");
    assert_eq!(text(rule.action_span), "CCAssignToReg<[R1]>");
    assert_eq!(text(rule.registers()[0].span), "R1");
}

#[test]
fn reads_every_way_to_assign() {
    let rules = rules(
        "def Pairs : RegisterTuples<[lo, hi], [(add R0), (add R1)]>; def Hand : CustomCallingConv;",
        r#"CCAssignToRegTuple<["R0_R1"]>, CCAssignToRegWithShadow<[R0], [R1, R2]>,
           CCAssignToRegAndStack<[R0], 8, 4>, CCAssignToStack<0, 3>, CCAssignToStackWithShadow<4, 4, [R2]>,
           CCPassByVal<2, 16>, CCDelegateTo<Hand>, CCCustom<"handle">"#,
    );
    let is = |index: usize, test: fn(&Action) -> bool| assert!(test(&rules[index].action), "rule {index}");
    assert_eq!(rules[0].registers()[0].value, RegisterId(8));
    is(1, |action| matches!(action, Action::Register { shadows: Some(list), .. } if list.len() == 2));
    is(2, |action| matches!(action, Action::Register { reserves: Some(slot), .. } if slot.size.value == 8));
    is(3, |action| matches!(action, Action::Stack { slot, shadows: None } if slot.align.value == 3));
    is(4, |action| matches!(action, Action::Stack { shadows: Some(_), .. }));
    is(5, |action| matches!(action, Action::ByVal(slot) if slot.align.value == 16));
    is(6, |action| *action == Action::Delegate(ConventionId(0)));
    is(7, |action| matches!(action, Action::Custom(name) if &*name.value == "handle"));
}

#[test]
fn reads_every_conversion_and_the_proposed_classes() {
    let rules = rules(
        "class CCIfSplitFrom<list<ValueType> vts, CCAction A> : CCPredicateAction<A> { list<ValueType> VTs = vts; }
         class CCPassIndirectBySamePointer<ValueType ty> : CCAction { ValueType DestTy = ty; }",
        "CCPromoteToType<i32>, CCPromoteToUpperBitsInType<i64>, CCBitConvertToType<f32>, CCTruncToType<i8>,
         CCPassIndirect<i32>, CCIfSplitFrom<[i128], CCPassIndirectBySamePointer<i64>>",
    );
    use Conversion::*;
    let expected = [Promote, PromoteToUpperBits, BitConvert, Truncate, Indirect, IndirectBySamePointer];
    for (rule, expected) in rules.iter().zip_eq(expected) {
        assert!(matches!(rule.action, Action::Convert(conversion, _) if conversion == expected));
    }
    assert!(matches!(rules[5].guards[0].test, Test::SplitFrom(_)));
}

#[test]
fn a_fault_breaks_only_its_own_rule() {
    for (rule, expected) in [
        ("CCAssignToReg<[R0, R9]>", "undefined-name: R9"),
        ("CCAssignToRegTuple<[\"R0_R1\"]>", "undefined-name: \"R0_R1\""),
        ("CCPromoteToUpperBitsInType<f64>", "invalid-definition: f64"),
        ("CCAssignToStack<?, 4>", "invalid-definition: ?"),
        ("Odd<>", "invalid-definition: Odd<>"),
        ("CCPredicateAction<Odd<>>", "invalid-definition: CCPredicateAction<Odd<>>"),
    ] {
        let loaded =
            backend(&format!("class Odd : CCAction; def CC : CallingConv<[{rule}, CCAssignToStack<4, 4>]>;"));
        assert_eq!(problems(&loaded), [expected]);
        let rules = &loaded.target.conventions[0].rules;
        assert!(matches!([&rules[0].action, &rules[1].action], [Action::Broken, Action::Stack { .. }]));
    }
}

#[test]
fn a_convention_cannot_delegate_to_itself() {
    let loaded = backend("def CC : CallingConv<[CCDelegateTo<!cast<CallingConv>(\"CC\")>]>;");
    assert_eq!(loaded.problems.len(), 1);
    assert_eq!(loaded.target.conventions[0].rules[0].action, Action::Broken);
}
