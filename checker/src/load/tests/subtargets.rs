use super::*;
use crate::target::Subtargets;

const FEATURES: &str = r#"
    def F10 : SubtargetFeature<"ten", "Level", "Ten", "">;
    class Extension<string name, list<SubtargetFeature> implies>
        : SubtargetFeature<name, "Has" # NAME, "true", "", implies>;
    foreach i = [2] in def F#i : Extension<"ext" # i, [F10]>;
    defvar tuning = [F2];
    def : ProcessorModel<"fast", UndefinedModel, [F10], tuning>;
    multiclass Both { def : Processor<"base", NoItineraries, []>; }
    defm : Both;
    def Toy : Target { let InstructionSet = Undefined; }"#;

fn features(subtarget: &Subtargets) -> Vec<String> {
    let features = subtarget.features.iter();
    features
        .map(|it| format!("{} {} {}={} {:?}", it.record, it.key, it.field, it.value, it.implies))
        .collect()
}

#[test]
fn features_and_processors_are_numbered_as_generated() {
    let subtarget = &clean(FEATURES).subtarget;
    assert_eq!(subtarget.target_name.as_deref(), Some("Toy"));
    assert_eq!(features(subtarget), ["F2 ext2 HasF2=true [1]", "F10 ten Level=Ten []"]);
    let processors = subtarget.processors.iter();
    assert_eq!(
        processors.map(|it| format!("{} {:?} {:?}", it.name, it.features, it.tune_features)).collect_vec(),
        ["base [] []", "fast [1] [0]"]
    );
}

#[test]
fn a_fault_in_a_feature_is_not_reported_and_infers_no_register() {
    let loaded = file(&format!(
        "{FEATURES} def Bad : SubtargetFeature<\"bad\", 1, \"\", \"\", [Gone, F2]>;
        def CC : CallingConv<[CCAssignToReg<[R0]>]>;"
    ));
    assert_eq!(problems(&loaded), ["snippet: CC"]);
    assert_eq!(loaded.target.registers.len(), 1);
    assert_eq!(features(&loaded.target.subtarget)[0], "Bad bad = [1]");
}

#[test]
fn modes_are_read_in_each_spelling() {
    let target = clean(
        r#"def Is64 : Predicate<"is64()">;
        def New : HwMode<[Is64, Predicate<"">]>; def Both : HwMode<"+b", [Predicate<"b">]>;
        def Old : HwMode<"+64bit">;"#,
    );
    let modes = target.subtarget.modes.iter();
    assert_eq!(
        modes.map(|it| format!("{} {} {}", it.name, it.features, it.predicates.join(","))).collect_vec(),
        ["Both +b b", "New  is64()", "Old +64bit "]
    );
}

#[test]
fn a_class_has_a_size_and_types_under_each_mode() {
    let target = clean(
        r#"def Wide : HwMode<"+wide">; def Odd : HwMode<"+odd">;
        def Word : ValueTypeByHwMode<[Wide, DefaultMode], [i64, i32]>;
        def Real : ValueTypeByHwMode<[Wide], [f64]>;
        let HWEncoding{3-1} = 5 in def X : Register<"x">;
        def GPR : RegisterClass<"T", [Word, Real], 32, (add X)> {
          let RegInfos = RegInfoByHwMode<[DefaultMode, Wide], [RegInfo<32, 32, 32>, RegInfo<64, 64, 64>]>;
        }"#,
    );
    let (class, x) = (&target.classes[target.class_named("GPR").unwrap()], id(&target, "X"));
    let under = |mode: Option<&str>| {
        let mode = mode.map(Into::into);
        (target.register_bits(x, mode).unwrap(), class.in_mode(mode).types.iter().join(" "))
    };
    assert_eq!(under(None), (32, "i32".into()));
    assert_eq!(under(Some("Odd")), (32, "i32".into()));
    assert_eq!(under(Some("Wide")), (64, "i64 f64".into()));
    assert_eq!(target[x].encoding, 10);
}

#[test]
fn an_edit_to_a_feature_reaches_the_processors() {
    let mut project = Project::new(&[
        (
            "T.td",
            &format!("{HEADER}include \"F.td\"\ndef R : Register<\"r\">; def : Processor<\"p\", ?, all>;"),
        ),
        ("F.td", "defvar all = [];"),
    ]);
    let feature = |name| format!("def {name} : SubtargetFeature<\"{name}\", \"\", \"\", \"\">;");
    for (text, listed) in [
        (format!("{} defvar all = [B];", feature("B")), vec![0]),
        (format!("{} {} defvar all = [B];", feature("B"), feature("A")), vec![1]),
        (String::new(), vec![]),
        (format!("{} defvar all = [A];", feature("A")), vec![0]),
    ] {
        project.load("T.td");
        project.edit("F.td", &text);
        assert_eq!(project.load("T.td").target.subtarget.processors[0].features, listed, "{text}");
    }
}
