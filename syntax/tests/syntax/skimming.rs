//! The index of statements.

use cclint_syntax::NamePiece::{Computed, Identifier, Literal};
use cclint_syntax::{Skim, identifiers, name_pieces};

use crate::CONVENTION;
use crate::trees::assert_skim_agrees;

#[test]
fn agrees_with_the_grammar() {
    assert_skim_agrees(CONVENTION, "the convention");
    assert_skim_agrees(
        "def A{\nlet a=1;\n}def!if(a,\"{\",!cond(b:c)):B<{0}>,C;class D<bit e={0}>:B;",
        "no layout",
    );
}

#[test]
fn splits_names_at_pastes() {
    let text = "def R # \"_x\" # i.name # !add(a # b, 1) # 0x10 # 8bit # : A;";
    let pieces = name_pieces(text, Skim::new(text).entries[0].name);
    assert_eq!(pieces, [Identifier("R"), Literal("_x"), Computed, Computed, Computed, Identifier("8bit")]);
}

#[test]
fn lists_the_words_of_a_statement() {
    let text = "def A : B<\"no\", [{ no }], !no(c, 12), (d e:$no) /* no */>; // no";
    let words: Vec<_> = identifiers(text, (0..text.len()).into()).map(|word| word.of(text)).collect();
    assert_eq!(words, ["def", "A", "B", "c", "d", "e"]);
}
