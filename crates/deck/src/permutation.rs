//! A secret permutation that is drawn and applied in constant time.
//!
//! A sorting network sorts random 128-bit keys. The indices that it compares depend only on the
//! length, so the permutation is one secret bit for each comparison. It is uniform unless two keys
//! are equal, which has a probability below 2^-117.

use subtle::{Choice, ConditionallySelectable, ConstantTimeGreater};
use zeroize::Zeroizing;

use crate::transcript::Stream;

pub(crate) struct Permutation {
    pairs: Vec<(usize, usize)>,
    swapped: Zeroizing<Vec<u8>>,
}

impl Permutation {
    pub fn generate_random(n: usize, stream: &mut Stream) -> Self {
        let mut keys = Zeroizing::new(Vec::with_capacity(n));
        keys.extend(stream.iter_u128().take(n));
        let pairs = build_sorting_network(n);
        let compare = |&(i, j): &(usize, usize)| {
            let greater = u128::ct_gt(&keys[i], &keys[j]);
            swap_if(&mut keys, (i, j), greater);
            greater.unwrap_u8()
        };
        Self { swapped: Zeroizing::new(pairs.iter().map(compare).collect()), pairs }
    }

    /// Moves the item at index `π(i)` to index `i`.
    pub fn apply<T: ConditionallySelectable>(&self, items: &mut [T]) {
        self.iter_swaps().for_each(|(pair, choice)| swap_if(items, pair, choice));
    }

    /// Moves the item at index `i` to index `π(i)`.
    pub fn apply_inverse<T: ConditionallySelectable>(&self, items: &mut [T]) {
        self.iter_swaps().rev().for_each(|(pair, choice)| swap_if(items, pair, choice));
    }

    fn iter_swaps(&self) -> impl DoubleEndedIterator<Item = ((usize, usize), Choice)> {
        self.pairs.iter().copied().zip(self.swapped.iter().map(|&bit| Choice::from(bit)))
    }
}

fn swap_if<T: ConditionallySelectable>(items: &mut [T], (i, j): (usize, usize), choice: Choice) {
    let (low, high) = items.split_at_mut(j);
    T::conditional_swap(&mut low[i], &mut high[0], choice);
}

/// Returns the comparisons of Batcher's merge exchange sort, each with the lower index first. The
/// variables are those of Knuth's Algorithm 5.2.2M.
fn build_sorting_network(n: usize) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let top = n.next_power_of_two() / 2;
    let mut p = top;
    while p > 0 {
        let mut q = top;
        let mut r = 0;
        let mut d = p;
        loop {
            pairs.extend((0..n - d).filter(|i| i & p == r).map(|i| (i, i + d)));
            if q == p {
                break;
            }
            d = q - p;
            q /= 2;
            r = p;
        }
        p /= 2;
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::CARDS;
    use crate::transcript::Transcript;

    /// A correct sorting network maps each order of the keys to a different permutation, so all
    /// permutations are equally likely.
    #[test]
    fn network_sorts_keys_at_every_size() {
        for n in 2..=CARDS {
            for round in 0..100 {
                let seed = Transcript::new("test", [&[n as u8, round][..]]);
                let keys: Vec<u128> = seed.to_stream().iter_u128().take(n).collect();
                let permutation = Permutation::generate_random(n, &mut seed.to_stream());
                let mut moved = keys.clone();
                permutation.apply(&mut moved);
                assert!(moved.is_sorted(), "{n} keys");
                permutation.apply_inverse(&mut moved);
                assert_eq!(moved, keys);
            }
        }
    }
}
