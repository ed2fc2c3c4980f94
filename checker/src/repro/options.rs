//! The options that give llc the subtarget of a witness: its machine, or else a guess.

use itertools::Itertools;

use crate::backend::Backend;
use crate::call::Assumption;
use crate::layout::Layout;
use crate::sources::Sources;

pub(super) fn of(layout: &Layout, backend: &Backend, disk: &Sources) -> Vec<String> {
    let Some(machine) = layout.machine.as_ref().filter(|machine| !machine.is_empty()) else {
        return guess(layout, backend, disk);
    };
    let architecture = machine.triple.is_empty().then(|| architecture(layout, backend, disk)).flatten();
    architecture.map(|name| format!("-march={name}")).into_iter().chain([machine.llc_flags()]).collect()
}

fn guess(layout: &Layout, backend: &Backend, disk: &Sources) -> Vec<String> {
    let files = &backend.loaded.records.files;
    let features = files.iter().flat_map(|file| features(&file.text)).collect_vec();
    let attributes =
        layout.assumed.iter().filter_map(|assumption| attribute(assumption, &features)).unique().join(",");
    let march = architecture(layout, backend, disk).map(|name| format!("-march={name}"));
    let triple =
        layout.assumed.iter().find_map(system).map(|name| format!("-mtriple=unknown-unknown-{name}"));
    let mattr = (!attributes.is_empty()).then(|| format!("-mattr={attributes}"));
    [march, triple, mattr].into_iter().flatten().collect()
}

/// Words in a query such as `isTargetDarwin()`, and the system of the triple that makes it hold.
const SYSTEMS: [(&str, &str); 6] = [
    ("Darwin", "darwin"),
    ("Windows", "windows"),
    ("Win64", "windows"),
    ("Win32", "windows"),
    ("AIX", "aix"),
    ("XPLINK", "zos"),
];

fn system(assumption: &Assumption) -> Option<&'static str> {
    let known = SYSTEMS.iter().find(|(word, _)| assumption.holds && assumption.query.contains(word));
    known.map(|&(_, name)| name)
}

/// `is64Bit()` names a mode; `use64BitRegs()` or `hasFP64()` only a feature.
fn asks_for_64_bits(assumption: &Assumption) -> bool {
    assumption.holds && assumption.query.starts_with("is") && assumption.query.contains("64")
}

/// Of the architectures that the backend registers, the one of the right width that is named most
/// like the root.
fn architecture(layout: &Layout, backend: &Backend, disk: &Sources) -> Option<String> {
    let paths = disk.list(&backend.loaded.folder?.join("TargetInfo"));
    let files = paths.iter().filter_map(|path| disk.read(disk.id(path)).ok()).collect_vec();
    let names = files.iter().flat_map(|file| file.text.split("RegisterTarget").skip(1));
    let names = names.filter_map(|call| strings(call).next()).filter(|name| is_plain(name)).collect_vec();
    let is_wide = layout.assumed.iter().any(asks_for_64_bits);
    let root = backend.loaded.root.path().file_stem()?.to_string_lossy().to_lowercase();
    let shared = |name: &str| name.chars().zip(root.chars()).take_while(|(a, b)| a == b).count();
    let best = names.iter().rev().max_by_key(|name| (name.contains("64") == is_wide, shared(name)));
    best.map(|name| (*name).to_owned())
}

/// `SubtargetFeature<"sse2", "SSELevel", "SSE2", …>`
struct Feature<'a> {
    name: &'a str,
    field: &'a str,
    value: &'a str,
}

fn features(text: &str) -> impl Iterator<Item = Feature<'_>> {
    let arguments = text.split("SubtargetFeature<").skip(1).filter(|rest| rest.trim_start().starts_with('"'));
    let features = arguments.filter_map(|rest| strings(rest).next_tuple());
    features
        .map(|(name, field, value)| Feature { name, field, value })
        .filter(|feature| is_plain(feature.name))
}

/// By custom `hasFoo()` reads the field `HasFoo`, or compares a level with `Foo`.
fn attribute(assumption: &Assumption, features: &[Feature<'_>]) -> Option<String> {
    let getter = assumption.query.strip_suffix("()")?;
    let feature = features.iter().find(|feature| match feature.value {
        "true" => feature.field.eq_ignore_ascii_case(getter),
        level => getter.strip_prefix("has") == Some(level),
    })?;
    Some(format!("{}{}", if assumption.holds { '+' } else { '-' }, feature.name))
}

/// The string literals up to the end of the statement.
fn strings(code: &str) -> impl Iterator<Item = &str> {
    code.split(';').next().unwrap_or_default().split('"').skip(1).step_by(2)
}

/// Whether a name can stand in a shell command as it is.
fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_finds_its_feature() {
        let text = r#"def A : SubtargetFeature<"fpu", "HasFPU", "true", "Floats">;
                      def B : SubtargetFeature<"simd2", "Level", "SIMD2", "Vectors">;
                      def C : SubtargetFeature<"$(x)", "HasX", "true", "">;"#;
        let features = features(text).collect_vec();
        let guess = |query: &str, holds| attribute(&Assumption { query: query.into(), holds }, &features);
        assert_eq!(guess("hasFPU()", false).unwrap(), "-fpu");
        assert_eq!(guess("hasSIMD2()", true).unwrap(), "+simd2");
        assert_eq!(guess("hasX()", true), None);
    }

    #[test]
    fn a_query_may_name_a_mode_or_a_system() {
        let holding = |query: &str| Assumption { query: query.into(), holds: true };
        assert!(asks_for_64_bits(&holding("isToy64()")) && !asks_for_64_bits(&holding("use64BitRegs()")));
        assert_eq!(system(&holding("isTargetDarwin()")), Some("darwin"));
        assert_eq!(system(&Assumption { holds: false, ..holding("isTargetDarwin()") }), None);
    }
}
