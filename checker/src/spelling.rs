//! "Did you mean".

/// The candidate that `word` is most likely a slip for, if any is near enough.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let most_edits = (word.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= most_edits)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(edits, _)| edits <= most_edits)
        .min()
        .map(|(_, candidate)| candidate)
}

/// The end of a message: ``; did you mean `x`?``, or nothing.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(word, candidates).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// The name that a message ends by suggesting.
pub fn suggestion_in(message: &str) -> Option<&str> {
    message.rsplit_once("did you mean `")?.1.strip_suffix("`?")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_what_is_near() {
        let keys = ["legal", "assume", "stack-start"];
        assert_eq!(nearest("leagl", keys), Some("legal"));
        assert_eq!(nearest("STACK_START", keys), Some("stack-start"));
        assert_eq!(nearest("colour", keys), None);
    }
}
