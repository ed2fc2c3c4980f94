use serde_json::json;

use super::*;

const LINTS: &[&str] = &["no-location", "split-straddle"];

fn read(text: &str) -> Result<Config, ConfigError> {
    let mut sources = Sources::default();
    let file = FileId::new(Path::new("/project/cclint.toml"));
    sources.set_buffer(file, text.to_owned());
    Config::read(&sources, file, LINTS)
}

fn assumed(settings: &Settings) -> String {
    itertools::join(&settings.assume, " ")
}

#[test]
fn a_convention_overrides_the_file_and_a_flag_overrides_both() {
    let file = read(
        r#"
        legal = ["i32", "f32,f64"]
        assume = ["hasFPU", "!Subtarget->isPIC()"]
        stack-start = 4
        include = "headers"
        [conventions.CC_Fast]
        assume = ["!hasFPU()"]
        calling-conv = "CallingConv::Fast"
        stack-start = 8
        role = "variadic"
        [lints]
        split-straddle = "allow"
        "#,
    )
    .unwrap();
    let fast = file.settings_for("CC_Fast");
    assert_eq!(itertools::join(fast.legal.as_ref().unwrap(), " "), "i32 f32 f64");
    assert_eq!(assumed(&fast), "!isPIC() !hasFPU()");
    assert_eq!((fast.calling_conv.as_deref(), fast.stack_start), (Some("Fast"), Some(8)));
    assert_eq!(file.settings_for("CC_Other").stack_start, Some(4));
    assert_eq!(file.lints["split-straddle"], None);

    let flags = json!({"stack-start": 16, "include": ["first"], "root": null, "data-layout": ""});
    let both = file.overridden_by(&Config::from_json(&flags, Path::new("/here"), LINTS).unwrap());
    assert_eq!(both.settings_for("CC_Fast").stack_start, Some(16));
    assert_eq!(both.settings_for("CC_Fast").role, Some(Role::Variadic));
    assert_eq!(both.include, [Path::new("/here/first"), Path::new("/project/headers")]);
}

#[test]
fn machines_are_chosen_by_name_by_triple_or_all_together() {
    let tables =
        "[machines.wide]\ntriple = 'toy64'\nfeatures = ['+a', '+b']\n[machines.narrow]\ntriple = 'toy32'";
    let chosen = |file: &str, flags| {
        let flags = Config::from_json(&flags, Path::new("/"), LINTS).unwrap();
        let file = read(file).unwrap();
        let machines = file.chosen_machines(&flags.machine);
        assert_eq!(machines, file.overridden_by(&flags).chosen_machines(&MachineChoice::default()));
        machines.map_or_else(|error| error, |all| itertools::join(all.iter().map(Machine::flags), "; "))
    };
    for (top, flags, expected) in [
        ("", json!({}), "--triple toy32; --triple toy64 --features +a,+b"),
        ("abi = 'x'", json!({}), "--triple toy32 --abi x; --triple toy64 --features +a,+b --abi x"),
        ("", json!({"triple": "other"}), "--triple other"),
        ("machine = 'wide'", json!({"features": "-a"}), "--triple toy64 --features +a,+b,-a"),
        ("machine = 'wide'", json!({"machine": "narrow"}), "--triple toy32"),
        ("triple = 'other'\ncpu = 'its'", json!({"machine": "narrow"}), "--triple toy32"),
        ("", json!({"machine": "wdie"}), "unknown machine `wdie`; did you mean `wide`?"),
        ("", json!({"machine": "x"}), "unknown machine `x`; expected one of narrow, wide"),
    ] {
        assert_eq!(chosen(&format!("{top}\n{tables}"), flags), expected);
    }
    assert_eq!(chosen("cpu = 'x'", json!({})), "--cpu x");
    assert_eq!(chosen("", json!({"triple": "", "features": [], "machines": {}})), "");
}

#[test]
fn errors_point_at_the_fault() {
    for (text, at, message) in [
        ("stack_start = 4", "stack_start", "unknown key `stack_start`; did you mean `stack-start`?"),
        ("[conventions.A]\nroel = 'results'", "roel", "unknown key `roel`; did you mean `role`?"),
        ("[conventions.A]\nroot = 'A.td'", "root", "`root` belongs at the top, before any [table]"),
        ("lints.no-locaton = 'note'", "no-locaton", "unknown lint `no-locaton`; did you mean `no-location`?"),
        ("va-list = 'ptr'", "'ptr'", "unknown value `ptr`; expected one of pointer, struct, none"),
        ("legal = ['i32', 'i8*']", "'i8*'", "`i8*` is not a value type such as i32, f64 or v4f32"),
        ("stack-start = -4", "-4", "`-4` is not a number of bytes from 0 to 4294967296"),
        ("consecutive-arrays = 'yes'", "'yes'", "expected true or false"),
        ("features = ['+a', '-b,c']", "'-b,c'", "`c` needs a sign: `+c` turns it on, and `-c` off"),
        ("cpu = 'a b'", "'a b'", "`a b` is not a name of letters, digits, `-`, `_` and `.`"),
        ("[machines.a]\ntripel = 'x'", "tripel", "unknown key `tripel`; did you mean `triple`?"),
        ("[machines.a]\nlegal = 'i8'", "legal", "`legal` belongs at the top, before any [table]"),
        ("[conventions.A]\ncpu = 'x'", "cpu", "`cpu` belongs at the top, before any [table]"),
        ("root = 'a'\nroot = 'b'", "root", "duplicate key"),
    ] {
        let error = read(text).unwrap_err();
        assert_eq!((&text[error.span.unwrap().range()], &*error.message), (at, message));
    }
}

#[test]
fn an_editors_error_names_the_key() {
    let error = Config::from_json(&json!({"lints": {"no-location": 1}}), Path::new("/"), LINTS).unwrap_err();
    assert_eq!(error.message, "lints.no-location: expected a string");
}

#[test]
fn an_assumption_is_its_last_call() {
    for (text, normal) in [
        ("is64Bit", "is64Bit()"),
        (" ! hasSSE1( ) ", "!hasSSE1()"),
        ("State.getMachineFunction().getSubtarget<X86Subtarget>().is64Bit()", "is64Bit()"),
        ("!static_cast<const Sub &>(MF.getSubtarget()).hasFPU()", "!hasFPU()"),
        ("ST->hasFeature(Toy::FeatureX)", "hasFeature(Toy::FeatureX)"),
        ("ST->getABI()==ToyABI::LP64", "(getABI() == LP64)"),
        ("getABI() != LP64", "!(getABI() == LP64)"),
        ("!getABI() == LP64", "!(getABI() == LP64)"),
        ("!(getGeneration() < 9)", "(getGeneration() >= 9)"),
        ("ABI == LP64", "(ABI == LP64)"),
        ("(odd(ValNo)  + 1)", "(odd(ValNo) + 1)"),
        ("getMode() == 0", "!getMode()"),
        ("getSubtarget()->hasFPU", "hasFPU()"),
        ("!isa<R600TargetLowering>()", "!isa<R600TargetLowering>()"),
    ] {
        assert_eq!(values::assumption(text).unwrap().to_string(), normal);
    }
    for text in ["", "!", "a(", "a() && b()", "a() && ST.b()", "a b"] {
        assert!(values::assumption(text).is_err(), "{text}");
    }
}

#[test]
fn exclusions_work_as_in_gitignore() {
    let config = read("exclude = ['vendor/', 'lib/*.td', 'Old*.td']").unwrap();
    for (path, is_excluded) in [
        ("/project/a/vendor/b/X.td", true),
        ("/project/lib/X.td", true),
        ("/project/lib/deeper/X.td", false),
        ("/project/a/OldConv.td", true),
        ("/elsewhere/vendor/X.td", false),
    ] {
        assert_eq!(config.excludes(Path::new(path)), is_excluded, "{path}");
    }
}

#[test]
fn a_negated_exclusion_takes_back_an_earlier_one() {
    for (patterns, path, is_excluded) in [
        ("'*.td', '!Keep.td'", "a/Keep.td", false),
        ("'*.td', '!Keep.td'", "a/Other.td", true),
        ("'!Keep.td', '*.td'", "a/Keep.td", true),
        ("'lib/*', '!lib/Toy/'", "lib/Toy/a/X.td", false),
        ("'lib/*', '!lib/Toy/'", "lib/X86/X.td", true),
        ("'lib/', '!lib/Keep.td'", "lib/Keep.td", true),
        ("'X.td/'", "X.td", false),
    ] {
        let config = read(&format!("exclude = [{patterns}]")).unwrap();
        assert_eq!(config.excludes(&Path::new("/project").join(path)), is_excluded, "{patterns}: {path}");
    }
}
