//! Whatever is read directly must come out as the grammar has it.

use std::path::Path;

use crate::lexer::Lexer;
use crate::parse::by_grammar;
use crate::{Entry, MAX_NESTING, Skim};

const USUAL: &str = r#"
class A<int n, list<bits<4>> l = [], string s = "a\n" "b"> : B<n, !add(n, -1)>, C<> {
  field bits<0016> Inst; bit b = true; code c = [{ x }}] }]; dag d = (op:$o a:$x, $y, ?, (b -1));
  let Inst{15-12, 3...0, 7} = 0b0110; defvar v = l[0, 1-2].f{3} # "x" # 0x1F; T t = {1, 0, n};
}
def R#i : A<!cast<T>("R" # i).x, [a, b,]<int>, !cond(a: 1, false: C<2>)> { let x = {}; } // end
def : A /* a /* nested */ comment */ ;
def "n".f[0] { }
defm M : N<1>, O;
multiclass N<int i> : P { def a; }
let a = 1, b{0} = [] in def X;
foreach i = 0-3 in foreach j = {0...3, 7} in foreach k = [a] in foreach l = 4 in def Y;
defvar v = !empty();
"#;

const TOKENS: &str = r##"< > [ ] { } ( ) , ; : = . ... - + # ? a 1 -1 0x 0b2 1a 0x1g 99999999999999999999 "s" "\q" " [{c}] [{
$v $_ $1 !if !cond !switch !_ in then else true field bit bits list code let def defvar assert append ifdef endif /**/ é"##;

/// How many statements were read directly, and how many there are.
fn compare(text: &str, entries: &[Entry]) -> (usize, usize) {
    entries.iter().fold((0, 0), |(direct, all), entry| {
        let kind = super::header(text, entry).filter(|_| entry.flaw.is_none());
        if let Some(kind) = &kind {
            let (statement, errors) = by_grammar(text, entry, &[]);
            assert_eq!((kind, &[][..]), (&statement.kind, &errors[..]), "{}", entry.header().of(text));
        }
        let inner = compare(text, &entry.children);
        (direct + usize::from(kind.is_some()) + inner.0, all + 1 + inner.1)
    })
}

fn compare_all(text: &str) -> (usize, usize) {
    compare(text, &Skim::new(text).entries)
}

#[test]
fn the_usual_forms_are_read_directly() {
    assert_eq!(compare_all(USUAL), (15, 15));
    assert_eq!(compare_all(&USUAL.replace('\n', "\r\n")), (15, 15));
}

#[test]
fn a_changed_statement_is_read_as_the_grammar_does_or_not_at_all() {
    let cases = std::env::var("CCLINT_CASES").map_or(30, |it| it.parse().unwrap());
    let others: Vec<_> = TOKENS.split_whitespace().chain(["", " ", "\r", "\0", "\n#else\n"]).collect();
    let tokens: Vec<_> = Lexer::new(USUAL, (0..USUAL.len()).into()).map(|it| it.range.bytes()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 * cases {
        let mut text = USUAL.to_owned();
        let first = random.usize(..tokens.len() - 2);
        for token in tokens[first..first + random.usize(1..=2)].iter().rev() {
            let places = [token.clone(), token.start..token.start, token.end - 1..token.end];
            text.replace_range(random.choice(places).unwrap(), random.choice(&others).unwrap());
        }
        compare_all(&text);
    }
}

#[test]
fn no_tree_is_deeper_than_the_grammar_allows() {
    for depth in 1..MAX_NESTING / 4 {
        compare_all(&format!("defvar v = {}a{};", "[".repeat(depth), "].a.b.c.d # e".repeat(depth)));
    }
    assert_eq!(compare_all(&format!("defvar v = a{};", ".b".repeat(MAX_NESTING))), (0, 1));
}

#[test]
#[ignore = "needs an LLVM checkout in CCLINT_LLVM"]
fn corpus_statements_are_nearly_all_read_directly() {
    fn compare_under(path: &Path) -> (usize, usize) {
        match path.read_dir() {
            Ok(entries) => entries
                .map(|entry| compare_under(&entry.unwrap().path()))
                .fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1)),
            Err(_) if path.extension().is_some_and(|it| it == "td") => {
                compare_all(&String::from_utf8_lossy(&std::fs::read(path).unwrap()))
            }
            Err(_) => (0, 0),
        }
    }
    let llvm = std::env::var_os("CCLINT_LLVM").expect("CCLINT_LLVM names an LLVM checkout");
    let (direct, all) = compare_under(&Path::new(&llvm).join("lib/Target"));
    assert!(direct > all / 100 * 95, "{direct} of {all}");
}
