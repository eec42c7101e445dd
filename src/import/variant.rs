//! Which results are of the same game.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use joust_core::erased::Rules;
use joust_core::text::printable;
use joust_core::{Invalid, Options};

use super::Request;
use crate::Registry;

/// As much as a file says of its game.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    kind: Option<String>,
    settings: BTreeMap<String, String>,
    /// A variant that a record names, such as atomic chess.
    pub(super) name: Option<String>,
}

impl Variant {
    pub(super) fn new(kind: Option<String>, settings: &Options) -> Self {
        let settings = settings
            .iter()
            .map(|(name, value)| (name.to_lowercase(), value.to_string().to_lowercase()));
        Self {
            kind: kind.map(|kind| kind.to_lowercase()),
            settings: settings.collect(),
            name: None,
        }
    }

    /// Whether nothing that both state differs.
    fn fits(&self, other: &Self) -> bool {
        self.kind.is_none()
            || other.kind.is_none()
            || self.kind == other.kind
                && self.name == other.name
                && self.differences(other).next().is_none()
    }

    fn differences<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a String, &'a String)> {
        self.settings
            .iter()
            .filter(|&(name, value)| other.settings.get(name).is_some_and(|theirs| theirs != value))
    }

    /// Its name, with the settings that set it apart from another, as in `go:size=9`.
    fn against(&self, other: &Self) -> String {
        let mut text = self.kind.clone().unwrap_or_default();
        let differences = self.differences(other).filter(|_| self.kind == other.kind);
        for (index, (name, value)) in differences.enumerate() {
            text += &format!("{}{name}={value}", if index == 0 { ':' } else { ',' });
        }
        let variant = self.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        printable(&format!("`{text}`{variant}"))
    }
}

/// The variants that have been met, by number, and those that the list is made of.
pub(super) struct Variants<'a> {
    registry: &'a Registry,
    all: Vec<Variant>,
    numbers: HashMap<Variant, usize>,
    /// What `--game` asks for.
    wanted: Option<Variant>,
    merge: bool,
    /// Each with the first path that had it.
    admitted: BTreeMap<usize, PathBuf>,
    /// The rules of the games that judge two tables against each other.
    duplicates: Vec<Arc<dyn Rules>>,
}

impl<'a> Variants<'a> {
    pub(super) fn new(registry: &'a Registry, request: &Request) -> Self {
        let wanted = request
            .game
            .as_ref()
            .map(|(kind, settings)| Variant::new(Some(kind.info().name.to_owned()), settings));
        let rules =
            registry.games().iter().filter_map(|kind| kind.configure(&Options::default()).ok());
        Self {
            registry,
            all: Vec::new(),
            numbers: HashMap::new(),
            wanted,
            merge: request.merge,
            admitted: BTreeMap::new(),
            duplicates: rules.filter(|rules| rules.duplicate_margin([0.0; 2]).is_some()).collect(),
        }
    }

    pub(super) fn number(&mut self, mut variant: Variant) -> usize {
        // Settings such as komi leave it the same game.
        if let Some(kind) = variant.kind.as_ref().and_then(|kind| self.registry.game(kind).ok()) {
            variant.settings.retain(|name, _| !kind.info().conditions.contains(&name.as_str()));
        }
        *self.numbers.entry(variant).or_insert_with_key(|variant| {
            self.all.push(variant.clone());
            self.all.len() - 1
        })
    }

    fn is_wanted(&self, variant: usize) -> bool {
        // Asking for a game leaves its variant open.
        let asked =
            |wanted: &Variant| Variant { name: self.all[variant].name.clone(), ..wanted.clone() };
        self.wanted.as_ref().is_none_or(|wanted| asked(wanted).fits(&self.all[variant]))
    }

    /// The variant that a path is taken to be of: a wanted one if it can be, and the earliest in a tie.
    pub(super) fn most_common(&self, variants: impl Iterator<Item = usize>) -> Option<usize> {
        let mut counts = BTreeMap::new();
        variants.for_each(|variant| *counts.entry(variant).or_insert(0_usize) += 1);
        let ranked = counts
            .into_iter()
            .rev()
            .max_by_key(|&(variant, count)| (self.is_wanted(variant), count));
        ranked.map(|(variant, _)| variant)
    }

    /// Refuses a record that does not belong with most in its path.
    pub(super) fn check_record(&self, variant: usize, main: usize) -> Result<(), Invalid> {
        let (own, others) = (&self.all[variant], &self.all[main]);
        if variant == main || self.is_wanted(variant) && (self.merge || own.fits(others)) {
            return Ok(());
        }
        Err(Invalid::new(format!(
            "this game is {}, but the games being rated are {}",
            own.against(others),
            others.against(own)
        )))
    }

    /// Lets a path's games into the list, unless they are of another game than the rest.
    pub(super) fn admit(&mut self, variant: usize, path: &Path) -> Result<(), Invalid> {
        let own = &self.all[variant];
        let refuse = |other: &Variant, whose: String| {
            let reason = format!(
                "these games are {}, but {whose} {}",
                own.against(other),
                other.against(own)
            );
            Invalid::new(reason).in_file(path)
        };
        if let Some(wanted) = self.wanted.as_ref().filter(|_| !self.is_wanted(variant)) {
            return Err(refuse(wanted, "--game is".to_owned()));
        }
        let mut earlier = self.admitted.iter().filter(|_| !self.merge);
        if let Some((&other, source)) = earlier.find(|&(&other, _)| !own.fits(&self.all[other])) {
            let mut error = refuse(&self.all[other], format!("those of {} are", source.display()));
            error.reason += "; --merge pools them";
            return Err(error);
        }
        self.admitted.entry(variant).or_insert_with(|| path.to_owned());
        Ok(())
    }

    /// The number of a variant's game among those that compare two tables, if it is one.
    pub(super) fn duplicate_game(&self, variant: usize) -> Option<usize> {
        let kind = self.all[variant].kind.as_deref()?;
        self.duplicates.iter().position(|rules| rules.info().name.eq_ignore_ascii_case(kind))
    }

    pub(super) fn rules(&self, duplicate_game: usize) -> &dyn Rules {
        &*self.duplicates[duplicate_game]
    }

    /// The game of the list, if it has just one.
    pub(super) fn game(&self) -> Option<String> {
        let mut kinds = self.admitted.keys().filter_map(|&variant| self.all[variant].kind.as_ref());
        kinds.next().filter(|&first| kinds.all(|kind| kind == first)).cloned()
    }
}
