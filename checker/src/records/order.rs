//! The orders in which llvm-tblgen lists records and numbers registers. Handlers do arithmetic on those numbers.

/// A run of digits, which compares as a number of any length.
type Number = (usize, &'static [u8]);

/// Sorts by `PositionOrder`, then by the count of a name's runs, its words, and last its numbers.
pub(crate) fn register_key(position: i64, name: &'static str) -> impl Ord + use<> {
    let (mut words, mut numbers): (Vec<&[u8]>, Vec<Number>) = Default::default();
    for run in runs(name) {
        match run[0].is_ascii_digit() {
            true => numbers.push((run.len(), run)),
            false => words.push(run),
        }
    }
    (position, words.len() + numbers.len(), words, numbers)
}

/// Sorts as text, except that `R2` comes before `R10`.
pub(crate) fn record_key(name: &'static str) -> impl Ord + use<> {
    let mut key: Vec<(u8, Option<Number>)> = Vec::new();
    for run in runs(name) {
        match run[0].is_ascii_digit() {
            true => key.push((b'0', Some((run.len(), run)))),
            false => key.extend(run.iter().map(|&byte| (byte, None))),
        }
    }
    key
}

fn runs(name: &str) -> impl Iterator<Item = &[u8]> {
    name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registers_sort_by_shape_before_spelling() {
        let mut names = ["R10", "A0_A1", "R2", "SP", "F1", "R1B", "R0W"];
        names.sort_by_key(|name| register_key(0, name));
        assert_eq!(names, ["SP", "F1", "R2", "R10", "R1B", "R0W", "A0_A1"]);
    }

    #[test]
    fn records_sort_by_spelling_with_numbers() {
        let mut names = ["V_128", "VV", "V_96", "Pairs"];
        names.sort_by_key(|name| record_key(name));
        assert_eq!(names, ["Pairs", "VV", "V_96", "V_128"]);
    }
}
