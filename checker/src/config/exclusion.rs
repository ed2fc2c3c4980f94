//! The patterns of `exclude`.

use std::path::{Path, PathBuf};

/// A pattern as in .gitignore: with a slash it starts at its folder, without one at any depth.
#[derive(Clone, Debug)]
pub struct Exclusion {
    folder: PathBuf,
    matcher: globset::GlobMatcher,
    /// It begins with `!`, and takes back what an earlier pattern excludes.
    is_negated: bool,
    is_for_folders: bool,
}

impl Exclusion {
    pub fn new(pattern: &str, folder: &Path) -> Result<Self, String> {
        let trimmed = pattern.strip_prefix('!').unwrap_or(pattern).trim_end_matches('/');
        let anchored = match trimmed.contains('/') {
            true => trimmed.trim_start_matches("./").trim_start_matches('/').to_owned(),
            false => format!("**/{trimmed}"),
        };
        let glob = globset::GlobBuilder::new(&anchored).literal_separator(true).build();
        let glob = glob.map_err(|error| format!("`{pattern}` is not a pattern: {}", error.kind()))?;
        Ok(Self {
            folder: folder.to_owned(),
            matcher: glob.compile_matcher(),
            is_negated: pattern.starts_with('!'),
            is_for_folders: pattern.ends_with('/'),
        })
    }

    fn matches(&self, path: &Path) -> bool {
        let matches = |inside: &Path| !inside.as_os_str().is_empty() && self.matcher.is_match(inside);
        path.strip_prefix(&self.folder).is_ok_and(matches)
    }
}

/// For each step of the path the last pattern that matches decides, and nothing comes back from inside
/// an excluded folder.
pub(super) fn excludes(patterns: &[Exclusion], path: &Path) -> bool {
    path.ancestors().any(|step| {
        let applies = |pattern: &&Exclusion| {
            pattern.matches(step) && (!pattern.is_for_folders || step != path || path.is_dir())
        };
        patterns.iter().rfind(applies).is_some_and(|pattern| !pattern.is_negated)
    })
}

impl PartialEq for Exclusion {
    fn eq(&self, other: &Self) -> bool {
        (&self.folder, self.matcher.glob(), self.is_negated, self.is_for_folders)
            == (&other.folder, other.matcher.glob(), other.is_negated, other.is_for_folders)
    }
}

impl Eq for Exclusion {}
