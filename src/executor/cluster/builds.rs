//! A worker may have its own build of a program, but not one that is known to be of another.

use std::collections::BTreeSet;

use joust_core::text::quoted;
use serde::{Deserialize, Serialize};

use crate::history::{History, StandIn};
use crate::plan::{Definition, Engine};

/// What a coordinator knows of the binaries of its run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Builds {
    /// The engine, the role and the hash of each binary that is to be played.
    present: Vec<[String; 3]>,
    /// Every binary that the run has met, with the engine that it played as.
    known: BTreeSet<(StandIn, String)>,
}

impl Builds {
    pub(crate) fn of(definition: &Definition, history: &History) -> Self {
        let mut builds = Self::default();
        for engine in &definition.engines {
            let named = |(role, hash): (&str, &str)| [&engine.name, role, hash].map(str::to_owned);
            builds.present.extend(binaries(engine).map(named));
        }
        for engine in history.all_engines(definition) {
            for (_, original) in originals(engine) {
                let own = StandIn { original: original.to_owned(), build: original.to_owned() };
                let others = history.stand_ins.iter().filter(|it| it.original == original).cloned();
                builds.known.extend(others.chain([own]).map(|it| (it, engine.name.clone())));
            }
        }
        builds
    }

    /// The binaries of a worker that differ from the coordinator's, each with its engine's name.
    pub(super) fn stand_ins(&self, worker: &Definition) -> Vec<(StandIn, String)> {
        let stand_in = |[name, role, original]: &[String; 3]| {
            let build = worker.find_engine(name)?.files.get(role)?.sha256.clone();
            (build != *original)
                .then(|| (StandIn { original: original.clone(), build }, name.clone()))
        };
        self.present.iter().filter_map(stand_in).collect()
    }

    /// A line for each binary of a worker that has played, or would play, as another program.
    pub(super) fn differences(&self, worker: &Definition) -> Vec<String> {
        let own = self.stand_ins(worker);
        let difference = |(stand_in, name): &(StandIn, String)| {
            let (_, other) = self.known.iter().chain(&own).find(|(other, _)| {
                other.build == stand_in.build && other.original != stand_in.original
            })?;
            Some(format!(
                "engine {}: the program here is also that of {}, whereas the coordinator's is \
                 another; build it again, or copy the coordinator's",
                quoted(name),
                quoted(other)
            ))
        };
        own.iter().filter_map(difference).collect()
    }
}

/// The role and the hash of each of an engine's files that may differ between machines.
fn binaries(engine: &Engine) -> impl Iterator<Item = (&str, &str)> {
    originals(engine).filter(|&(role, _)| engine.files[role].is_binary)
}

/// The same of an engine that was stored, and whose files can no longer be looked at.
fn originals(engine: &Engine) -> impl Iterator<Item = (&str, &str)> {
    let compiled = |(role, _): &(&String, _)| {
        engine.program().is_some_and(|program| program.may_be_compiled(role))
    };
    let files = engine.files_apart_from_commit().filter(compiled);
    files.map(|(role, file)| (role.as_str(), file.sha256.as_str()))
}
