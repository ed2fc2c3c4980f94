//! Runs code once for each way to answer what it asks, and gives the result as a condition.

use itertools::Itertools;

use super::answers::Answering;
use super::{Answers, Call, Condition};

/// Each result with the answers that lead to it. Of two runs, the one that first says "no" is first.
#[derive(Clone, Debug)]
pub(crate) struct Decisions<T> {
    leaves: Vec<(Vec<(Condition, bool)>, T)>,
    /// False if there were more ways than the limit allowed.
    pub is_complete: bool,
}

impl<T> Decisions<T> {
    pub(crate) fn of(limit: usize, mut run: impl FnMut(&mut dyn Call) -> T) -> Self {
        let (mut answers, mut leaves) = (Answers::default(), Vec::new());
        while leaves.len() < limit {
            let result = run(&mut Answering(|question| answers.ask(question)));
            leaves
                .push((answers.so_far().iter().map(|&(test, holds)| (test.into(), holds)).collect(), result));
            if !answers.advance() {
                return Self { leaves, is_complete: true };
            }
        }
        Self { leaves, is_complete: false }
    }

    pub(crate) fn results(&self) -> impl Iterator<Item = &T> + Clone {
        self.leaves.iter().map(|leaf| &leaf.1)
    }

    /// Each result, after the answers that lead to it.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (&[(Condition, bool)], &T)> {
        self.leaves.iter().map(|leaf| (&leaf.0[..], &leaf.1))
    }

    /// When the result is one that `accepts`. A test that changes nothing is left out.
    pub(crate) fn condition(&self, accepts: impl Fn(&T) -> bool) -> Condition {
        let verdicts =
            self.leaves.iter().map(|(answers, result)| (&answers[..], accepts(result))).collect_vec();
        fold(&verdicts, 0, self.is_complete)
    }
}

fn fold(leaves: &[(&[(Condition, bool)], bool)], depth: usize, is_complete: bool) -> Condition {
    let Some(&(answers, is_accepted)) = leaves.first() else { return Condition::NEVER };
    let is_decided = || is_complete && leaves.iter().all(|leaf| leaf.1 == is_accepted);
    let Some((test, _)) = answers.get(depth).filter(|_| !is_decided()).cloned() else {
        return if is_accepted { Condition::ALWAYS } else { Condition::NEVER };
    };
    let (no, yes) = leaves.split_at(leaves.partition_point(|leaf| leaf.0.get(depth).is_some_and(|it| !it.1)));
    let (no, yes) = (fold(no, depth + 1, is_complete), fold(yes, depth + 1, is_complete));
    let changes_nothing = match &test {
        Condition::CallingConv(_) => {
            no.given(&|other| matches!(other, Condition::CallingConv(_)).then(|| *other == test)) == yes
        }
        _ => no == yes,
    };
    match () {
        _ if changes_nothing => no,
        _ if yes == Condition::ALWAYS => test.or(no),
        _ if no == Condition::ALWAYS => (!test).or(yes),
        _ => test.clone().and(yes).or((!test).and(no)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_that_changes_nothing_is_left_out() {
        let decisions = Decisions::of(99, |call| {
            call.has_calling_conv("Cold".into());
            call.holds("idle()".into());
            call.has_calling_conv("Fast".into()) && !call.is_variadic()
        });
        let expected = Condition::All(vec![Condition::CallingConv("Fast".into()), !Condition::Variadic]);
        assert_eq!(decisions.condition(|&result| result), expected);
    }
}
