//! Making openings: without end for a built-in book, and in bulk for `joust openings`.

use std::collections::HashSet;

use rayon::prelude::*;

use crate::{Findings, Invalid, Observer, Opening, Seed, ToolCall};

/// After this many batches in a row that add nothing, no more openings are to be had.
const PATIENCE: u32 = 20;

/// Makes the balanced openings that follow the lines of a built-in book.
///
/// Stored runs rely on what it gives for each seed. So it must use nothing that a later release may
/// change, such as trained weights, a bot, or a library's random numbers or order of moves.
#[derive(Clone, Copy, Debug)]
pub struct OpeningGenerator {
    /// Stored with each run. It must be raised if any seed comes to give another opening.
    pub version: u32,
    /// The most moves in an opening.
    pub plies: usize,
    /// The opening for a seed.
    pub generate: fn(Seed) -> Opening,
}

/// An opening that may go into a book.
pub struct Candidate<P> {
    /// Where it leads.
    pub position: P,
    /// A hash that is the same for all openings that lead to this position or its mirror images.
    pub key: u64,
    /// Its record in the book's file, without a final line break.
    pub record: String,
}

/// A game's part in `joust openings`, whose tool has the options `count`, `margin` and `seed`.
pub trait BookMaker: Sync {
    /// What is judged.
    type Position: Send + Sync;
    /// What a thread keeps from one opening to the next, such as a search table.
    type Judge;

    /// The unit of `margin`, in the plural.
    const UNIT: &'static str;
    /// The openings drawn at a time. It is fixed, so that the threads do not change the book.
    const BATCH: u64;

    /// A random opening, unless this seed leads to none.
    fn draw(&self, seed: Seed) -> Option<Candidate<Self::Position>>;

    /// A judge for one thread.
    fn judge(&self) -> Result<Self::Judge, Invalid>;

    /// Whether neither side leads by more than the margin.
    fn is_balanced(&self, judge: &mut Self::Judge, position: &Self::Position, margin: f64) -> bool;

    /// Draws openings until `count` distinct ones are balanced, and gives them as the product.
    fn make_book(&self, call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
        let wanted = call.options.integer("count") as usize;
        let margin = call.options.real("margin");
        let is_balanced = |judge: &mut Result<Self::Judge, Invalid>, candidate: &Candidate<_>| {
            let judge = judge.as_mut().map_err(|error| error.clone())?;
            Ok(self.is_balanced(judge, &candidate.position, margin))
        };
        let mut seen = HashSet::new();
        let mut book = Vec::new();
        call.on_threads(|| {
            let mut drawn = 0;
            let mut fruitless = 0;
            while book.len() < wanted && fruitless < PATIENCE {
                let batch: Vec<Candidate<_>> = (drawn..drawn + Self::BATCH)
                    .filter_map(|number| self.draw(call.seed().numbered(number)))
                    .filter(|candidate| seen.insert(candidate.key))
                    .collect();
                let verdicts: Vec<bool> = batch
                    .par_iter()
                    .map_init(|| self.judge(), is_balanced)
                    .collect::<Result<_, Invalid>>()?;
                fruitless = if verdicts.contains(&true) { 0 } else { fruitless + 1 };
                let kept = batch.into_iter().zip(verdicts).filter(|&(_, is_kept)| is_kept);
                book.extend(kept.map(|(candidate, _)| candidate.record));
                drawn += Self::BATCH;
                observer.progress("openings", book.len().min(wanted) as u64, wanted as u64);
            }
            Ok(())
        })?;
        let found = book.len();
        if found < wanted {
            return Err(Invalid::new(format!(
                "only {found} such openings were found, not {wanted}; raise `plies` or `margin`"
            )));
        }
        let tried = seen.len();
        let note =
            format!("{found} of {tried} distinct openings were within {margin} {}.", Self::UNIT);
        let product = Some((book[..wanted].join("\n") + "\n").into_bytes());
        Ok(Findings { notes: vec![note], product, ..Findings::default() })
    }
}
