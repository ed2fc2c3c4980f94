//! The edit that tells LLVM of an overlap.

use itertools::Itertools;

use crate::backend::Backend;
use crate::finding::Edit;
use crate::span::Span;
use crate::target::RegisterId;

/// Adds `Aliases` to the definition of each wide register. The pairs have the narrow one first.
pub(super) fn declare(backend: &Backend, pairs: &[(RegisterId, RegisterId)]) -> Option<Vec<Edit>> {
    let target = &backend.target;
    let is_earlier = |&(narrow, wide): &(RegisterId, RegisterId)| {
        let [narrow, wide] = [narrow, wide].map(|it| &target[it]);
        !wide.is_inferred && narrow.span.file == wide.span.file && narrow.span.start < wide.span.start
    };
    pairs.iter().all(is_earlier).then_some(())?;
    let by_definition = pairs.iter().unique().into_group_map_by(|pair| target[pair.1].span);
    let edit = |(name, pairs): (Span, Vec<&(RegisterId, RegisterId)>)| {
        let by_wide = pairs.into_iter().map(|&(narrow, wide)| (wide, target[narrow].name)).into_group_map();
        let lists = by_wide
            .into_iter()
            .sorted()
            .map(|(wide, narrow)| (wide, format!("[{}]", narrow.iter().join(", "))))
            .collect_vec();
        // One statement may define many registers, which only their assembly names tell apart.
        let defined = target.registers.iter().filter(|it| it.span == name).collect_vec();
        let value = match &defined[..] {
            [_] => lists[0].1.clone(),
            all => {
                all.iter().map(|it| &it.assembly_name).all_unique().then_some(())?;
                let arms = lists
                    .iter()
                    .map(|(wide, list)| format!("!eq(AsmName, {:?}): {list}", target[*wide].assembly_name));
                format!("!cond({}, true: []<Register>)", arms.format(", "))
            }
        };
        add_to_body(backend, name, &format!("let Aliases = {value};"))
    };
    by_definition.into_iter().sorted_by_key(|it| it.0).map(edit).collect()
}

fn add_to_body(backend: &Backend, name: Span, statement: &str) -> Option<Edit> {
    let text = &backend.file(name.file)?.text;
    text[..name.start as usize].trim_end().ends_with("def").then_some(())?;
    let mut depth = 0;
    let (at, end) = text[name.end as usize..].char_indices().find(|&(_, next)| {
        depth += i32::from("<[(".contains(next)) - i32::from(">])".contains(next));
        depth == 0 && ";{".contains(next)
    })?;
    let at = name.end as usize + at;
    let body = if end == '{' { text[at..].split('}').next()? } else { "" };
    let text = if end == '{' { format!("{{ {statement}") } else { format!(" {{ {statement} }}") };
    (!body.contains("Aliases")).then(|| Edit { span: Span::new(name.file, at..at + 1), text })
}
