//! The names under which a tuner's values play.

use joust_core::Options;

use crate::job::Entrant;
use crate::plan::{Definition, assignments};

#[derive(Clone)]
pub(super) struct Names {
    engine: String,
    taken: Vec<String>,
}

impl Names {
    pub(super) fn new(definition: &Definition, engine: &str) -> Self {
        let taken = definition.engines.iter().map(|engine| engine.name.clone()).collect();
        Self { engine: engine.to_owned(), taken }
    }

    pub(super) fn entrant(&self, suffix: &str, options: Options) -> Entrant {
        let mut name = format!("{}{suffix}", self.engine);
        while self.taken.contains(&name) {
            name.push('\'');
        }
        Entrant { name, engine: self.engine.clone(), options }
    }

    pub(super) fn candidate(&self, options: &Options) -> Entrant {
        self.entrant(&format!(":{}", assignments(options.iter()).join(",")), options.clone())
    }
}
