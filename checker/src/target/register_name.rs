//! Reads names such as `R_33_b` and `r8d`, whose suffix tells which view of a register is meant.

/// Each width suffix and its rank. The bits of a "word" differ between machines; the order does not.
const WIDTH_SUFFIXES: [(&str, u8); 9] =
    [("b", 0), ("byte", 0), ("h", 1), ("w", 2), ("word", 2), ("d", 3), ("dword", 3), ("q", 4), ("qword", 4)];

/// A register's name, read as one width of a numbered register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegisterName<'a> {
    /// What comes before the number. The names of one family share it.
    pub stem: &'a str,
    pub number: u32,
    /// Without the underscore.
    pub suffix: &'a str,
    /// Greater for a suffix that means a wider view.
    pub rank: u8,
}

impl<'a> RegisterName<'a> {
    /// `None` unless the name has a stem, a number and a width suffix: `R0` and `R0_lo` have none.
    ///
    /// A bare `h` may as well mean "high", so it counts only after an underscore.
    pub fn parse(name: &'a str) -> Option<Self> {
        let (stem, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit()).filter(|&at| at > 0)?);
        let (digits, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let suffix = tail.strip_prefix('_').unwrap_or(tail);
        let &(_, rank) = WIDTH_SUFFIXES.iter().find(|(known, _)| known.eq_ignore_ascii_case(suffix))?;
        let number = digits.parse().ok().filter(|_| !tail.eq_ignore_ascii_case("h"))?;
        Some(Self { stem, number, suffix, rank })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_width_suffix() {
        let read = |name| RegisterName::parse(name).map(|name| (name.stem, name.number, name.suffix));
        assert_eq!(read("R_33_b"), Some(("R_", 33, "b")));
        assert_eq!(read("r1w"), Some(("r", 1, "w")));
        assert_eq!(read("R10D"), Some(("R", 10, "D")));
    }

    #[test]
    fn other_names_have_no_width() {
        for name in ["R0", "W0", "R0_lo", "R0H", "R0L", "F0_64", "D0_D1", "SP", "0b", "R99999999999b"] {
            assert_eq!(RegisterName::parse(name), None, "{name}");
        }
    }
}
