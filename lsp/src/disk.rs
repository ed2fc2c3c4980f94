//! Notices changes on the disk by looking. Not every editor watches files, and none watches those
//! outside its workspace.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub const INTERVAL: Duration = Duration::from_secs(1);

/// How far below a backend's folder its C++ may lie.
const DEPTH: usize = 2;

/// A file system's clock may lag behind ours by this much.
const CLOCK_SLACK: Duration = Duration::from_millis(50);

type Stamp = (SystemTime, u64);

/// What a check depends on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Watched {
    /// They need not exist.
    pub files: BTreeSet<PathBuf>,
    /// Where a new file would matter.
    pub folders: BTreeSet<PathBuf>,
    /// Where one in a subfolder would too.
    pub trees: BTreeSet<PathBuf>,
}

/// How the watched files were when last seen.
pub struct Disk {
    stamps: BTreeMap<PathBuf, Option<Stamp>>,
    watched: Watched,
    looked_at: SystemTime,
}

impl Disk {
    pub fn new() -> Self {
        Self { stamps: BTreeMap::new(), watched: Watched::default(), looked_at: SystemTime::now() }
    }

    /// The files that have been changed, made or removed since the last look.
    pub fn changes(&mut self, watched: Watched) -> Vec<PathBuf> {
        let since = std::mem::replace(&mut self.looked_at, SystemTime::now()) - CLOCK_SLACK;
        let listed = watched.folders.iter().flat_map(|folder| sources_in(folder, 0));
        let listed = listed.chain(watched.trees.iter().flat_map(|folder| sources_in(folder, DEPTH)));
        let paths: BTreeSet<PathBuf> =
            listed.chain(watched.files.iter().cloned()).chain(self.stamps.keys().cloned()).collect();
        let has_changed = |path: &PathBuf| {
            let now = stamp(path);
            match self.stamps.insert(path.clone(), now) {
                Some(before) => before != now,
                // It is new in its folder, or may have changed between the check and this first look.
                None => self.watched.covers(path) || now.is_none_or(|(modified, _)| modified >= since),
            }
        };
        let changed = paths.into_iter().filter(has_changed).collect();
        self.watched = watched;
        changed
    }
}

impl Watched {
    pub fn add(&mut self, other: Watched) {
        self.files.extend(other.files);
        self.folders.extend(other.folders);
        self.trees.extend(other.trees);
    }

    fn covers(&self, path: &Path) -> bool {
        self.files.contains(path)
            || path.parent().is_some_and(|folder| self.folders.contains(folder))
            || self.trees.iter().any(|folder| path.starts_with(folder))
    }
}

/// Those of the files that a check may read.
pub fn extensions() -> impl Iterator<Item = &'static str> {
    cclint_checker::sources::EXTENSIONS.into_iter().chain(["toml", "yml"])
}

fn sources_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let of_entry = |entry: DirEntry| match entry.path() {
        path if path.extension().is_some_and(|found| extensions().any(|known| found == known)) => vec![path],
        // The checker too passes over a folder with a dot in its name, such as Git's.
        path if depth > 0 && !entry.file_name().as_encoded_bytes().contains(&b'.') => {
            sources_in(&path, depth - 1)
        }
        _ => Vec::new(),
    };
    folder.read_dir().into_iter().flatten().flatten().flat_map(of_entry).collect()
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
