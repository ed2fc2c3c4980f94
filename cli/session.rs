//! What every command starts from: the files, the flags and the configuration they override.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use cclint_checker::backend::Backend;
use cclint_checker::config::{Config, MachineChoice};
use cclint_checker::finding::{Finding, Level};
use cclint_checker::lints;
use cclint_checker::sources::Sources;
use cclint_checker::span::FileId;
use cclint_checker::workspace::Workspace;
use itertools::Itertools;

use crate::args::SettingsArgs;
use crate::output::{self, Files};
use crate::{paths, terminal};

enum ConfigChoice {
    Nearest,
    File(FileId),
    None,
}

pub struct Session {
    pub sources: Sources,
    pub workspace: Workspace,
    pub flags: Config,
    choice: ConfigChoice,
}

impl Session {
    /// It is never freed: the process ends sooner without that.
    pub fn start(args: &SettingsArgs) -> Result<&'static mut Self> {
        let choice = match &args.config {
            Some(path) => ConfigChoice::File(FileId::new(&paths::existing(path)?)),
            None if args.no_config => ConfigChoice::None,
            None => ConfigChoice::Nearest,
        };
        let (sources, workspace) = (Sources::default(), Workspace::warmed());
        Ok(Box::leak(Box::new(Self { sources, workspace, flags: args.to_config()?, choice })))
    }

    /// The configuration file that governs a path.
    pub fn config_file(&self, path: &Path) -> Option<FileId> {
        match self.choice {
            ConfigChoice::Nearest => Config::nearest(&self.sources, path),
            ConfigChoice::File(file) => Some(file),
            ConfigChoice::None => None,
        }
    }

    /// What a configuration file says, under the flags.
    pub fn config(&self, file: Option<FileId>) -> Result<Config> {
        let config = self.read_config(file)?;
        config.chosen_machines(&MachineChoice::default()).map_err(anyhow::Error::msg)?;
        Ok(config)
    }

    fn read_config(&self, file: Option<FileId>) -> Result<Config> {
        let Some(file) = file else { return Ok(Config::default().overridden_by(&self.flags)) };
        let config =
            Config::read(&self.sources, file, &lints::names()).map_err(|error| match error.span {
                Some(span) => anyhow!("{}: {error}", Files::new(&self.sources, [span]).locate(span)),
                None => error.into(),
            })?;
        let config = config.overridden_by(&self.flags);
        if let Some(root) = &config.root {
            paths::existing(root).with_context(|| format!("`root` in {}", paths::shown(file.path())))?;
        }
        Ok(config)
    }

    /// The path itself, or the folder of its backend if it is C++.
    pub fn standing_for<'a>(&self, path: &'a Path, config: &Config) -> Result<&'a Path> {
        let found = self.workspace.standing_for(&self.sources, path, config);
        found.with_context(|| format!("`{}` is C++, and lies in no backend's folder", paths::shown(path)))
    }

    /// The backends of a file, one for each root.
    pub fn backends(&self, file: FileId, config: &Config) -> Result<Vec<Arc<Backend>>> {
        let backends =
            self.workspace.backends(&self.sources, file, config).with_context(|| cannot_read(file))?;
        backends.into_iter().map(|backend| fitting_settings(backend, config)).collect()
    }

    pub fn backend(&self, root: FileId, config: &Config) -> Result<Arc<Backend>> {
        let backend =
            self.workspace.backend(&self.sources, root, config).with_context(|| cannot_read(root))?;
        fitting_settings(backend, config)
    }

    /// The one backend that a file or a folder stands for. Its front-end errors are shown, as they
    /// make every answer unsure.
    pub fn only_backend(&self, path: &Path) -> Result<Arc<Backend>> {
        let path = paths::existing(path)?;
        let backend = self.quiet_backend(&path, &self.config(self.config_file(&path))?)?;
        self.show_errors(&backend);
        Ok(backend)
    }

    pub fn quiet_backend(&self, path: &Path, config: &Config) -> Result<Arc<Backend>> {
        let path = self.standing_for(path, config)?;
        match path.is_dir() {
            true => self.backend(self.only_root(path, config)?, config),
            false => self.first_backend(FileId::new(path), config),
        }
    }

    pub fn show_errors(&self, backend: &Backend) {
        let errors = errors(backend).cloned().collect_vec();
        if !errors.is_empty() {
            terminal::remark(output::concise(&errors, &Files::of(&self.sources, &errors)).trim_end());
        }
    }

    fn first_backend(&self, file: FileId, config: &Config) -> Result<Arc<Backend>> {
        let mut backends = self.backends(file, config)?;
        if backends.len() > 1 {
            let roots = backends.iter().map(|backend| paths::shown(backend.loaded.root.path())).join(", ");
            terminal::warning(format_args!("using the first of the roots {roots}; choose with --root"));
        }
        Ok(backends.swap_remove(0))
    }

    fn only_root(&self, folder: &Path, config: &Config) -> Result<FileId> {
        if let Some(root) = &config.root {
            return Ok(FileId::new(root));
        }
        let roots = self.workspace.loader().roots_in(&self.sources, folder, config);
        match roots[..] {
            [root] => Ok(root),
            [] => bail!("there is no calling convention in `{}`", paths::shown(folder)),
            _ => {
                let roots = roots.iter().map(|root| paths::shown(root.path())).join("\n  ");
                bail!("`{}` holds several backends; name one of\n  {roots}", paths::shown(folder))
            }
        }
    }
}

/// An unknown machine is a mistake in the settings, and so is an unknown legal type, unless another error may have cost the type.
fn fitting_settings(backend: Arc<Backend>, config: &Config) -> Result<Arc<Backend>> {
    if errors(&backend).exactly_one().is_ok_and(|error| error.span.range().is_empty()) {
        backend.target.check_types_in(config).map_err(anyhow::Error::msg)?;
    }
    match &backend.refusal {
        Some(refusal) => bail!("{}: {refusal}", paths::shown(backend.loaded.root.path())),
        None => Ok(backend),
    }
}

fn errors(backend: &Backend) -> impl Iterator<Item = &Finding> {
    backend.loaded.problems.iter().filter(|problem| problem.level == Level::Error)
}

fn cannot_read(file: FileId) -> String {
    format!("cannot read `{}`", paths::shown(file.path()))
}
