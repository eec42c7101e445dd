//! The search for a round without rematches. Stored runs are replayed through it, so its order and
//! its count of steps must stay as they are.

const BITS: usize = u64::BITS as usize;

/// Sets of engines are bits by their places in the table.
pub(super) struct PairingSearch<'a> {
    order: &'a [usize],
    /// For each place, the set that it has not met.
    unmet: Vec<Vec<u64>>,
    unpaired: Vec<u64>,
    steps_left: u32,
}

fn flip(set: &mut [u64], place: usize) {
    set[place / BITS] ^= 1 << (place % BITS);
}

impl<'a> PairingSearch<'a> {
    /// All its searches together try at most `steps` pairings.
    pub(super) fn new<Opponents: Iterator<Item = usize>>(
        order: &'a [usize],
        opponents: impl Fn(usize) -> Opponents,
        steps: u32,
    ) -> Self {
        let (mut places, mut all) = (vec![0; order.len()], vec![0; order.len().div_ceil(BITS)]);
        for (place, &engine) in order.iter().enumerate() {
            places[engine] = place;
            flip(&mut all, place);
        }
        let unmet = |&engine: &usize| {
            let mut set = all.clone();
            for place in opponents(engine).map(|other| places[other]) {
                set[place / BITS] &= !(1 << (place % BITS));
            }
            set
        };
        Self { order, unmet: order.iter().map(unmet).collect(), unpaired: all, steps_left: steps }
    }

    /// Gives each engine but the bye, from the top, the nearest one below that it has not met.
    pub(super) fn pair_off(&mut self, bye: Option<usize>) -> Option<Vec<[usize; 2]>> {
        let mut unpaired = self.unpaired.clone();
        if let Some(place) = self.order.iter().position(|&engine| Some(engine) == bye) {
            flip(&mut unpaired, place);
        }
        let mut pairings = self.pair_rest(&mut unpaired)?;
        pairings.reverse();
        Some(pairings)
    }

    /// The pairings from the bottom up. If there are none, `unpaired` is left as it was.
    fn pair_rest(&mut self, unpaired: &mut [u64]) -> Option<Vec<[usize; 2]>> {
        let Some(first) = unpaired.iter().position(|&word| word != 0) else {
            return Some(Vec::new());
        };
        let top = first * BITS + unpaired[first].trailing_zeros() as usize;
        flip(unpaired, top);
        for word in first..unpaired.len() {
            let mut candidates = unpaired[word] & self.unmet[top][word];
            while candidates != 0 && self.steps_left > 0 {
                self.steps_left -= 1;
                let other = word * BITS + candidates.trailing_zeros() as usize;
                candidates &= candidates - 1;
                flip(unpaired, other);
                if let Some(mut pairings) = self.pair_rest(unpaired) {
                    pairings.push([self.order[top], self.order[other]]);
                    return Some(pairings);
                }
                flip(unpaired, other);
            }
        }
        flip(unpaired, top);
        None
    }
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;
    use rand::RngExt;
    use rand::seq::SliceRandom;

    use super::*;

    /// The search without its short cuts. Stored runs have the pairings that this gives.
    fn plainly(met: &[Vec<usize>], order: &[usize], steps: &mut u32) -> Option<Vec<[usize; 2]>> {
        let Some((&top, rest)) = order.split_first() else { return Some(Vec::new()) };
        for (index, &other) in
            rest.iter().enumerate().filter(|(_, other)| !met[top].contains(other))
        {
            *steps = steps.checked_sub(1)?;
            if let Some(pairings) =
                plainly(met, &[&rest[..index], &rest[index + 1..]].concat(), steps)
            {
                return Some([vec![[top, other]], pairings].concat());
            }
        }
        None
    }

    #[test]
    fn it_pairs_and_gives_up_exactly_as_the_plain_search_does() {
        let (mut generator, mut outcomes) = (Seed(1).generator(), [0; 3]);
        for _ in 0..300 {
            let (engines, density) =
                (generator.random_range(2..140), generator.random_range(0.0..1.0));
            let mut met = vec![Vec::new(); engines];
            for [one, other] in crate::competition::batch::all_pairings(engines) {
                if generator.random_bool(density) {
                    met[one].extend([other; 2]);
                    met[other].push(one);
                }
            }
            let mut order: Vec<usize> = (0..engines).collect();
            order.shuffle(&mut generator);
            let mut steps = generator.random_range(0..400);
            let mut search =
                PairingSearch::new(&order, |engine| met[engine].iter().copied(), steps);
            for bye in order.iter().take(2).map(|&engine| (engines % 2 == 1).then_some(engine)) {
                let rest: Vec<usize> =
                    order.iter().copied().filter(|&engine| Some(engine) != bye).collect();
                let expected = plainly(&met, &rest, &mut steps);
                outcomes[if expected.is_some() { 0 } else { 1 + usize::from(steps == 0) }] += 1;
                assert_eq!((search.pair_off(bye), search.steps_left), (expected, steps));
            }
        }
        assert!(outcomes.iter().all(|&count| count > 5), "{outcomes:?}");
    }
}
