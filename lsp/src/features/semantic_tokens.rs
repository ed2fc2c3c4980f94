//! Semantic tokens, in the protocol's relative encoding.

use cclint_checker::ide::Kind;
use tower_lsp::lsp_types::*;

use super::Request;

const TYPES: [(SemanticTokenType, &[Kind]); 8] = [
    (SemanticTokenType::FUNCTION, &[Kind::Convention]),
    (SemanticTokenType::ENUM_MEMBER, &[Kind::Register]),
    (SemanticTokenType::ENUM, &[Kind::RegisterSet]),
    (SemanticTokenType::TYPE, &[Kind::ValueType]),
    (SemanticTokenType::CLASS, &[Kind::Class, Kind::Multiclass]),
    (SemanticTokenType::PARAMETER, &[Kind::Parameter]),
    (SemanticTokenType::PROPERTY, &[Kind::Field]),
    (SemanticTokenType::VARIABLE, &[Kind::Variable, Kind::Record]),
];

pub fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.map(|(ty, _)| ty).into(),
        token_modifiers: vec![SemanticTokenModifier::DECLARATION, SemanticTokenModifier::DEFAULT_LIBRARY],
    }
}

pub fn within(request: &Request, range: std::ops::Range<usize>) -> SemanticTokens {
    let mut last = Position::default();
    let tokens = request.file.tokens(range).into_iter().map(|token| {
        let start = request.text.position(token.span.start as usize);
        let before = std::mem::replace(&mut last, start);
        SemanticToken {
            delta_line: start.line - before.line,
            delta_start: start.character - if start.line == before.line { before.character } else { 0 },
            // A name is ASCII.
            length: token.span.end - token.span.start,
            token_type: TYPES.iter().take_while(|(_, kinds)| !kinds.contains(&token.kind)).count() as u32,
            token_modifiers_bitset: u32::from(token.is_declaration) | u32::from(token.is_llvms) << 1,
        }
    });
    SemanticTokens { result_id: None, data: tokens.collect() }
}
