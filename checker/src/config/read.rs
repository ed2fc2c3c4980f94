//! Reads a configuration from TOML or from an editor's JSON, and says where it is wrong.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::Value;
use toml::de::{DeTable, DeValue};

use super::keys::{Key, MACHINE, PROJECT, SETTINGS};
use super::values::{self, Choices};
use super::{Config, Settings};
use crate::call::Machine;
use crate::sources::Sources;
use crate::span::{FileId, Span};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ConfigError {
    pub message: String,
    /// Where in cclint.toml, if it could be read.
    pub span: Option<Span>,
}

impl Config {
    /// Reads a cclint.toml. `lints` are the names that it may give a level to.
    pub fn read(sources: &Sources, file: FileId, lints: &[&str]) -> Result<Config, ConfigError> {
        let source = sources.read(file).map_err(|error| ConfigError {
            message: format!("cannot read {}: {error}", file.path().display()),
            span: None,
        })?;
        let located = |message: &str, range: Option<Range<usize>>| ConfigError {
            message: message.trim_end().to_owned(),
            span: Some(Span::new(file, range.unwrap_or_default())),
        };
        let value = toml::from_str(&source.text).map_err(|error| located(error.message(), error.span()))?;
        let folder = file.path().parent().unwrap_or(file.path());
        let top = Setting { value: &value, steps: Vec::new(), folder, lints };
        top.config().map_err(|problem| located(&problem.message, problem.locate(&source.text)))
    }

    /// Reads an editor's settings, which have the keys of cclint.toml. Paths start at `folder`.
    pub fn from_json(value: &Value, folder: &Path, lints: &[&str]) -> Result<Config, ConfigError> {
        Setting { value, steps: Vec::new(), folder, lints }.config().map_err(|problem| ConfigError {
            message: match problem.steps.is_empty() {
                true => problem.message,
                false => format!("{}: {}", problem.steps.join("."), problem.message),
            },
            span: None,
        })
    }
}

pub(super) struct Problem {
    message: String,
    steps: Vec<String>,
    is_in_key: bool,
}

impl Problem {
    fn locate(&self, text: &str) -> Option<Range<usize>> {
        let top = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
        let (mut value, mut range) = (&top, None);
        for step in &self.steps {
            let (key, inner) = match value {
                DeValue::Table(table) => {
                    let (key, inner) = table.iter().find(|(key, _)| key.get_ref() == step)?;
                    (Some(key.span()), inner)
                }
                _ => (None, value.as_array()?.get(step.parse::<usize>().ok()?)?),
            };
            range = key.filter(|_| self.is_in_key).or(Some(inner.span()));
            value = inner.get_ref();
        }
        range
    }
}

/// A value, and the keys and indices that lead to it.
pub(super) struct Setting<'a> {
    value: &'a Value,
    steps: Vec<String>,
    pub folder: &'a Path,
    pub lints: &'a [&'a str],
}

impl<'a> Setting<'a> {
    fn config(&self) -> Result<Config, Problem> {
        let mut config = Config::default();
        for (name, entry) in self.table()? {
            match (find(PROJECT, name), find(MACHINE, name), find(SETTINGS, name)) {
                (Some(key), ..) => (key.read)(&mut config, &entry)?,
                (_, Some(key), _) => (key.read)(&mut config.machine.given, &entry)?,
                (.., Some(key)) => (key.read)(&mut config.settings, &entry)?,
                _ => return Err(entry.bad_key(values::unknown("key", name, top_keys()))),
            }
        }
        Ok(config)
    }

    pub(super) fn convention(&self) -> Result<Settings, Problem> {
        self.inner_table(SETTINGS)
    }

    pub(super) fn machine(&self) -> Result<Machine, Problem> {
        self.inner_table(MACHINE)
    }

    fn inner_table<T: Default>(&self, keys: &[Key<T>]) -> Result<T, Problem> {
        let mut value = T::default();
        for (name, entry) in self.table()? {
            let key = find(keys, name).ok_or_else(|| {
                entry.bad_key(match top_keys().any(|key| key == name) {
                    true => format!("`{name}` belongs at the top, before any [table]"),
                    false => values::unknown("key", name, names(keys)),
                })
            })?;
            (key.read)(&mut value, &entry)?;
        }
        Ok(value)
    }

    fn child(&self, step: String, value: &'a Value) -> Setting<'a> {
        Setting { value, steps: [self.steps.clone(), vec![step]].concat(), ..*self }
    }

    fn bad_value(&self, message: impl Into<String>) -> Problem {
        Problem { message: message.into(), steps: self.steps.clone(), is_in_key: false }
    }

    pub(super) fn bad_key(&self, message: String) -> Problem {
        Problem { is_in_key: true, ..self.bad_value(message) }
    }

    pub(super) fn resolve(&self, path: &str) -> PathBuf {
        self.folder.join(path)
    }

    /// Leaves out null and empty strings, which is how editors send what is not set.
    pub(super) fn table(&self) -> Result<Vec<(&'a str, Setting<'a>)>, Problem> {
        match self.value {
            Value::Null => Ok(Vec::new()),
            // Lua spells an empty table so.
            Value::Array(items) if items.is_empty() => Ok(Vec::new()),
            Value::Object(table) => Ok(table
                .iter()
                .filter(|(_, value)| !value.is_null() && value.as_str() != Some(""))
                .map(|(key, value)| (key.as_str(), self.child(key.clone(), value)))
                .collect()),
            _ => Err(self.bad_value("expected a table")),
        }
    }

    pub(super) fn text<T>(&self, parse: impl Fn(&str) -> Result<T, String>) -> Result<T, Problem> {
        let text = self.value.as_str().ok_or_else(|| self.bad_value("expected a string"))?;
        parse(text).map_err(|message| self.bad_value(message))
    }

    pub(super) fn list<T>(&self, parse: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, Problem> {
        match self.value {
            Value::String(_) => Ok(vec![self.text(parse)?]),
            Value::Array(items) => {
                let items = items.iter().enumerate();
                items.map(|(index, item)| self.child(index.to_string(), item).text(&parse)).collect()
            }
            _ => Err(self.bad_value("expected a list of strings")),
        }
    }

    pub(super) fn choice<T: Copy>(&self, choices: Choices<T>) -> Result<T, Problem> {
        self.text(|word| values::choice(word, choices))
    }

    pub(super) fn number(&self, parse: fn(&str) -> Result<u64, String>) -> Result<u64, Problem> {
        let number = self.value.as_number().ok_or_else(|| self.bad_value("expected a number"))?;
        parse(&number.to_string()).map_err(|message| self.bad_value(message))
    }

    pub(super) fn switch(&self) -> Result<bool, Problem> {
        self.value.as_bool().ok_or_else(|| self.bad_value("expected true or false"))
    }
}

fn find<'k, T>(keys: &'k [Key<T>], name: &str) -> Option<&'k Key<T>> {
    keys.iter().find(|key| key.name == name)
}

fn names<T>(keys: &[Key<T>]) -> impl Iterator<Item = &'static str> + Clone {
    keys.iter().map(|key| key.name)
}

fn top_keys() -> impl Iterator<Item = &'static str> + Clone {
    names(SETTINGS).chain(names(MACHINE)).chain(names(PROJECT))
}
