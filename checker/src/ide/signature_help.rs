//! The parameters of the class whose arguments are being typed.

use super::OpenFile;
use super::cursor::{Bracket, Within};
use super::outline::Global;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureHelp {
    pub label: String,
    /// Each is a part of the label.
    pub parameters: Vec<String>,
    pub active: usize,
    pub documentation: String,
}

impl OpenFile {
    pub fn signature_help(&self, offset: usize) -> Option<SignatureHelp> {
        let cursor = Some(self.cursor(offset)).filter(|it| !matches!(it.within, Within::Comment(_)))?;
        let (class, active) = cursor.brackets.iter().rev().find_map(|&bracket| self.parameter_at(bracket))?;
        Some(SignatureHelp {
            label: class.label(),
            parameters: class.parameter_labels(),
            active,
            documentation: class.documentation(),
        })
    }

    /// The class that a bracket passes arguments to, and the index of the parameter at hand.
    pub(super) fn parameter_at(&self, bracket: Bracket) -> Option<(Global<'_>, usize)> {
        let Bracket::Arguments { class, index, name } = bracket else { return None };
        let class = self.template(class)?;
        let named = class.shape().parameters.iter().position(|it| Some(it.name.text.as_str()) == name);
        Some((class, named.unwrap_or(index)))
    }
}
