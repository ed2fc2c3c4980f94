//! The value types that settings know only by name, such as a `cap128` that the backend adds.

use super::Target;
use crate::config::Config;
use crate::spelling::did_you_mean;
use crate::types::ValueType;

const COMMON_TYPES: [&str; 8] = ["i8", "i16", "i32", "i64", "f16", "f32", "f64", "v4f32"];

impl Target {
    /// Gives an opaque type its size. `None` if no register class or rule uses one of that name.
    pub fn resolve_type(&self, ty: ValueType) -> Option<ValueType> {
        match ty.is_opaque() {
            true => self.opaque_types.iter().copied().find(|own| own.to_string() == ty.to_string()),
            false => Some(ty),
        }
    }

    /// The configuration with every legal type resolved, and without those that cannot be.
    pub fn resolve_types_in(&self, mut config: Config) -> Config {
        let settings = config.conventions.values_mut().chain([&mut config.settings]);
        for legal in settings.filter_map(|settings| settings.legal.as_mut()) {
            *legal = legal.iter().filter_map(|&ty| self.resolve_type(ty)).collect();
        }
        config
    }

    /// Refuses a legal type that cannot be resolved. A table for another backend's convention may have one.
    pub fn check_types_in(&self, config: &Config) -> Result<(), String> {
        let tables = config.conventions.iter().filter(|(name, _)| self.convention_named(name).is_some());
        let settings = [&config.settings].into_iter().chain(tables.map(|(_, settings)| settings));
        let mut legal = settings.flat_map(|settings| settings.legal.iter().flatten());
        let Some(unknown) = legal.find(|&&ty| self.resolve_type(ty).is_none()) else { return Ok(()) };
        let own: Vec<String> = self.opaque_types.iter().map(ToString::to_string).collect();
        let hint = did_you_mean(&unknown.to_string(), own.iter().map(String::as_str).chain(COMMON_TYPES));
        Err(format!(
            "the legal type `{unknown}` is not a value type such as i32, f64 or v4f32, \
             nor one that this backend's register classes or rules use{hint}"
        ))
    }
}
