//! The skim gives ranges that can be sliced and parsed.
#![no_main]

use cclint_syntax::{Skim, parse_entry};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for entry in &Skim::new(text).entries {
        assert!(text.get(entry.range.start as usize..entry.range.end as usize).is_some());
        parse_entry(text, entry, &[]);
    }
});
