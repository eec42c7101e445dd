//! The names under which a tuner's values play.

use joust_core::{Options, Value};

use crate::job::Entrant;
use crate::plan::{Definition, Dimension, assignments};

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

    /// The values in a candidate's name, as text. Stored results keep no more than the name.
    pub(super) fn values_in(&self, mut name: &str, dimensions: &[Dimension]) -> Option<Options> {
        while let Some(shorter) = name
            .strip_suffix('\'')
            .filter(|shorter| self.taken.iter().any(|taken| taken == shorter))
        {
            name = shorter;
        }
        let mut options: Vec<&str> = dimensions.iter().map(|dimension| &*dimension.name).collect();
        options.sort_unstable();
        let (mut rest, mut values) = (name.strip_prefix(&self.engine)?, Options::default());
        for (index, option) in options.into_iter().enumerate().rev() {
            let separator = if index == 0 { ':' } else { ',' };
            let (before, value) = rest.rsplit_once(&format!("{separator}{option}="))?;
            values.set(option, Value::Text(value.to_owned()));
            rest = before;
        }
        rest.is_empty().then_some(values)
    }
}
