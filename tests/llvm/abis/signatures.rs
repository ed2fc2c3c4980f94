//! Random signatures for an ABI.

use fastrand::Rng;
use itertools::Itertools;

use super::{Abi, Family};
use crate::mir::bare;
use crate::tools::pick;

/// Arguments, with `...` where it stands; for results, the one type that is returned.
pub fn draw(family: Family, abi: &Abi, pool: &[String], rng: &mut Rng) -> Vec<String> {
    match family {
        // Of a few types only, so that it runs out of some kind of register.
        Family::Arguments => {
            let kinds = rng.usize(2..=4);
            let types = rng.choose_multiple(pool.iter().cloned(), kinds);
            some(&types, abi.longest.unwrap_or(16), rng)
        }
        Family::Variadic => {
            let is_promoted = |ty: &&String| ["i32", "i64", "ptr", "double"].contains(&ty.as_str());
            let types = pool.iter().filter(is_promoted).cloned().collect_vec();
            [some(&types, 3, rng), vec!["...".to_owned()], some(&types, 10, rng)].concat()
        }
        Family::Results => {
            let is_scalar = |ty: &&String| !ty.contains(['{', '[', '<', '(']) && *ty != "x86_fp80";
            let types = pool.iter().filter(is_scalar).map(|ty| bare(ty)).collect_vec();
            match pick(rng, &[1, 1, 2, 2, 3, 5, 9]) {
                1 => vec![pick(rng, &types)],
                count => vec![format!("{{{}}}", (0..count).map(|_| pick(rng, &types)).join(", "))],
            }
        }
    }
}

fn some(types: &[String], most: usize, rng: &mut Rng) -> Vec<String> {
    (0..rng.usize(1..=most)).map(|_| pick(rng, types)).collect()
}
