//! TableGen syntax.
