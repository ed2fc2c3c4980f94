//! The parser, the evaluator and the lints give findings that lie in their files.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let backend = cclint_fuzz::load(&[("Fuzz.td", text)]);
    for finding in backend.findings() {
        assert!(
            backend.file(finding.span.file).is_none_or(|file| file.text.get(finding.span.range()).is_some())
        );
    }
});
