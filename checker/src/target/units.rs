//! Sets of register units.

use smallvec::SmallVec;

/// A sparse bit set, so that a register's units take little room however many the target has.
///
/// It holds only the words that are not zero, by index, so equal sets compare and hash alike.
#[derive(Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UnitSet(SmallVec<[(usize, u64); 2]>);

/// `SmallVec` would clone item by item.
impl Clone for UnitSet {
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl UnitSet {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|(_, word)| word.count_ones() as usize).sum()
    }

    pub fn insert(&mut self, unit: usize) {
        self.add_word(unit / 64, 1 << (unit % 64));
    }

    pub fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|&(index, word)| self.add_word(index, word));
    }

    pub fn remove(&mut self, other: &Self) {
        self.0.retain(|(index, word)| {
            *word &= !other.word(*index);
            *word != 0
        });
    }

    pub fn common(&self, other: &Self) -> Self {
        let words = self.0.iter().map(|&(index, word)| (index, word & other.word(index)));
        Self(words.filter(|&(_, word)| word != 0).collect())
    }

    pub fn intersects(&self, other: &Self) -> bool {
        let (small, large) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        small.0.iter().any(|&(index, word)| word & large.word(index) != 0)
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        self.0.iter().all(|&(index, word)| word & !other.word(index) == 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(|&(index, word)| {
            let rest = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
            rest.take_while(|&word| word != 0).map(move |word| index * 64 + word.trailing_zeros() as usize)
        })
    }

    fn find(&self, index: usize) -> Result<usize, usize> {
        match self.0.get(index) {
            // The sets that are searched most have no gaps.
            Some(&(own, _)) if own == index => Ok(index),
            _ => self.0.binary_search_by_key(&index, |&(index, _)| index),
        }
    }

    fn word(&self, index: usize) -> u64 {
        self.find(index).map_or(0, |at| self.0[at].1)
    }

    fn add_word(&mut self, index: usize, word: u64) {
        match self.find(index) {
            Ok(at) => self.0[at].1 |= word,
            Err(at) => self.0.insert(at, (index, word)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn agrees_with_an_ordinary_set() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut sample = || (0..random.usize(..5)).map(|_| random.usize(..12) * 31).collect::<BTreeSet<_>>();
        let units = |members: &BTreeSet<usize>| {
            let mut units = UnitSet::default();
            members.iter().rev().for_each(|&unit| units.insert(unit));
            units
        };
        for _ in 0..500 {
            let (a, b) = (sample(), sample());
            assert!(units(&a).iter().eq(a.iter().copied()));
            assert_eq!(units(&a).intersects(&units(&b)), !a.is_disjoint(&b));
            assert_eq!(units(&a).is_subset(&units(&b)), a.is_subset(&b));
            let (mut union, mut difference) = (units(&a), units(&a));
            union.add(&units(&b));
            difference.remove(&units(&b));
            assert_eq!((union, difference), (units(&(&a | &b)), units(&(&a - &b))));
        }
    }
}
