//! Sorting by a number. The standard sort is compiled anew, at 7 KB, for each type and key that uses it.

/// Stable: items with equal keys keep their order.
pub fn sort_by_number<T>(items: &mut [T], key: impl Fn(&T) -> u64) {
    let mut order: smallvec::SmallVec<[u128; 16]> =
        (0..).zip(&*items).map(|(index, item)| u128::from(key(item)) << 64 | index).collect();
    order.sort_unstable();
    for start in 0..items.len() {
        let mut place = start;
        // Each cycle of the permutation is followed once, and marks its places as done.
        loop {
            let from = std::mem::replace(&mut order[place], place as u128) as usize;
            if from == start || from == place {
                break;
            }
            items.swap(place, from);
            place = from;
        }
    }
}

#[test]
fn it_agrees_with_the_standard_stable_sort() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in 0..60 {
        let mut items: Vec<_> = (0..length).map(|index| (random.u64(..8), index)).collect();
        let mut expected = items.clone();
        expected.sort_by_key(|item| item.0);
        sort_by_number(&mut items, |item| item.0);
        assert_eq!(items, expected);
    }
}
