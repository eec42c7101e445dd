//! The players of a rating list, and the names that tell their builds apart.

use std::collections::{BTreeMap, HashMap, HashSet};

use joust_core::text::normal_name;

use crate::job::exported::Origin;
use crate::plan::Seating;

/// What records have in place of a name, in lower case.
const PLACEHOLDERS: [&str; 7] = ["bye", "not paired", "unpaired", "unknown", "n.n", "n/a", "total"];

/// Whether a name stands for nobody, or for anybody, as `bye` and `???` do.
pub(super) fn is_placeholder(name: &str) -> bool {
    let name = name.trim_matches(|c: char| c.is_whitespace() || "?-–—*.()[]<>".contains(c));
    name.is_empty() || PLACEHOLDERS.iter().any(|known| name.eq_ignore_ascii_case(known))
}

struct Player {
    name: String,
    build: Option<String>,
    /// Its place in its tournament file.
    order: Option<usize>,
}

/// Players are numbered as they first appear.
#[derive(Default)]
pub(super) struct Players {
    all: Vec<Player>,
    by_name: HashMap<String, usize>,
    /// For each name with several builds, what the later ones are called.
    pub(super) later_builds: BTreeMap<String, Vec<String>>,
    anchor: Option<usize>,
    given: BTreeMap<usize, f64>,
}

impl Players {
    /// The numbers of a game's players.
    pub(super) fn of_game(&mut self, names: &[String], origin: &Origin) -> Vec<usize> {
        let mut numbers = vec![0; names.len()];
        // A pair's first entrant is numbered first, as in its run.
        let first = usize::from(origin.seats == Some(Seating::Second));
        for seat in (first..names.len()).chain(0..first.min(names.len())) {
            let build = origin.builds.as_ref().and_then(|builds| builds.get(seat));
            let order = origin.order.as_ref().and_then(|order| order.get(seat).copied());
            numbers[seat] = self.number(&names[seat], build, order);
        }
        self.anchor = self.anchor.or(origin.anchor.and_then(|seat| numbers.get(seat).copied()));
        for (&number, rating) in numbers.iter().zip(origin.given.iter().flatten()) {
            self.given.extend(rating.map(|rating| (number, rating)));
        }
        numbers
    }

    /// The ratings that the games say were held fixed, with the anchor's first.
    pub(super) fn given_ratings(&self) -> Vec<(String, f64)> {
        let mut given = self.given.clone();
        let anchor = self.anchor.map(|anchor| (anchor, given.remove(&anchor).unwrap_or(0.0)));
        let named = |(number, rating)| (self.name(number).to_owned(), rating);
        anchor.into_iter().chain(given).map(named).collect()
    }

    /// The later builds of `base` are `base#2` and so on. One that is not known is the first.
    pub(super) fn number(
        &mut self,
        name: &str,
        build: Option<&String>,
        order: Option<usize>,
    ) -> usize {
        let bare = normal_name(name);
        let (mut name, mut version) = (bare.clone(), 1);
        while let Some(&number) = self.by_name.get(&name) {
            let known = &mut self.all[number].build;
            if build.is_none_or(|build| known.get_or_insert_with(|| build.clone()) == build) {
                return number;
            }
            version += 1;
            name = format!("{bare}#{version}");
        }
        if version > 1 {
            self.later_builds.entry(bare).or_default().push(name.clone());
        }
        self.by_name.insert(name.clone(), self.all.len());
        self.all.push(Player { name, build: build.cloned(), order });
        self.all.len() - 1
    }

    pub(super) fn count(&self) -> usize {
        self.all.len()
    }

    pub(super) fn name(&self, number: usize) -> &str {
        &self.all[number].name
    }

    /// Puts players in the order of their tournament file, if they are all from one.
    pub(super) fn sort(&self, numbers: &mut [usize]) {
        let places: HashSet<usize> =
            numbers.iter().filter_map(|&number| self.all[number].order).collect();
        if places.len() == numbers.len() {
            numbers.sort_by_key(|&number| self.all[number].order);
        }
    }
}
