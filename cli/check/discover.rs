//! From the paths on the command line to TableGen files, grouped by their configuration.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use cclint_checker::config::Config;
use cclint_checker::sources::{decode, is_tablegen, tablegen_files};
use cclint_checker::span::FileId;
use cclint_checker::spelling::nearest;
use clap::CommandFactory;
use itertools::Itertools;

use crate::args::{CheckArgs, Cli};
use crate::session::Session;
use crate::{paths, terminal};

const UNNAMED_STDIN: &str = "<stdin>";

pub struct Inputs {
    /// The files and folders that were named, resolved, with a backend's folder in place of its C++.
    pub paths: Vec<PathBuf>,
    /// What standard input stands for, and its bytes.
    pub stdin: Option<(FileId, Vec<u8>)>,
    pub projects: Vec<Project>,
}

/// The files that one configuration governs.
#[derive(Default)]
pub struct Project {
    pub config_file: Option<FileId>,
    pub config: Config,
    pub named: BTreeSet<FileId>,
    /// Those found in folders.
    pub found: BTreeSet<FileId>,
}

impl Inputs {
    pub fn find(args: &CheckArgs, session: &mut Session) -> Result<Self> {
        let stdin = read_stdin(args, session)?;
        let paths = match (&stdin, &args.paths[..]) {
            (Some((file, _)), _) => vec![file.path().to_owned()],
            (None, []) => vec![paths::existing(Path::new("."))?],
            (None, given) => given.iter().map(|path| resolve(path)).collect::<Result<_>>()?,
        };
        let paths = with_folders_for_cpp(session, paths, args.quiet)?;
        Ok(Self { projects: projects(session, &paths)?, paths, stdin })
    }

    /// Whether a file is one that was named, or lies in a folder that was.
    pub fn covers(&self, file: FileId) -> bool {
        match self.stdin {
            Some((only, _)) => file == only,
            None => self.paths.iter().any(|path| file.path().starts_with(path)),
        }
    }
}

fn read_stdin(args: &CheckArgs, session: &mut Session) -> Result<Option<(FileId, Vec<u8>)>> {
    let is_dash = |path: &PathBuf| path.as_os_str() == "-";
    if args.stdin_filename.is_none() && !args.paths.iter().any(is_dash) {
        return Ok(None);
    }
    ensure!(args.paths.iter().all(is_dash), "standard input cannot be checked together with other paths");
    let file =
        FileId::new(&paths::resolved(args.stdin_filename.as_deref().unwrap_or(Path::new(UNNAMED_STDIN)))?);
    ensure!(!file.path().is_dir(), "--stdin-filename names a folder");
    let bytes = terminal::read_stdin()?;
    session.sources.set_buffer(file, decode(&bytes));
    Ok(Some((file, bytes)))
}

/// As `check` may be left out, a mistyped command arrives here as a path.
fn resolve(path: &Path) -> Result<PathBuf> {
    paths::existing(path).or_else(|error| {
        let cli = Cli::command();
        match nearest(&path.to_string_lossy(), cli.get_subcommands().map(clap::Command::get_name)) {
            Some(command) if path == Path::new(command) => bail!("`{command}` must come before any flag"),
            Some(command) => {
                bail!("`{}` is no path and no command; did you mean `{command}`?", path.display())
            }
            None => Err(error),
        }
    })
}

/// A hook hands over every changed file, so C++ that is no backend's gets only a warning.
fn with_folders_for_cpp(session: &Session, paths: Vec<PathBuf>, is_quiet: bool) -> Result<Vec<PathBuf>> {
    let mut replaced = Vec::new();
    for path in paths {
        if path.is_dir() || is_tablegen(&path) {
            replaced.push(path);
            continue;
        }
        let config = session.config(session.config_file(&path))?;
        if config.excludes(&path) {
            replaced.push(path);
            continue;
        }
        match session.standing_for(&path, &config) {
            Ok(meant) => replaced.push(meant.to_owned()),
            Err(_) if is_quiet => {}
            Err(error) => terminal::warning(error),
        }
    }
    Ok(replaced.into_iter().unique().collect())
}

fn projects(session: &Session, paths: &[PathBuf]) -> Result<Vec<Project>> {
    let mut config_files = HashMap::new();
    let mut projects: BTreeMap<Option<FileId>, Project> = BTreeMap::new();
    for path in paths {
        let is_folder = path.is_dir();
        let files = match is_folder {
            true => tablegen_files(&session.sources, path, terminal::warning),
            false => vec![FileId::new(path)],
        };
        for file in files {
            let folder = file.path().parent().unwrap_or(path);
            let config_file = *config_files.entry(folder).or_insert_with(|| session.config_file(folder));
            let project = projects.entry(config_file).or_default();
            if is_folder { &mut project.found } else { &mut project.named }.insert(file);
        }
    }
    let configured = projects.into_iter().map(|(config_file, mut project)| {
        project.config_file = config_file;
        project.config = session.config(config_file)?;
        project.found.retain(|file| !project.config.excludes(file.path()));
        project.named.retain(|file| !project.config.excludes(file.path()));
        Ok(project)
    });
    configured.collect()
}
