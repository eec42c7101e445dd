//! What a tuning run found, and the engine file of its winner.

use std::path::{Path, PathBuf};

use joust_core::{Chart, Limit, Options, Point, Series};
use serde::Serialize;
use serde_json::json;

use super::ledger::Pairing;
use super::{Summary, chart};
use crate::competition::{Candidate, TuneOutcome};
use crate::error::{Error, Result};
use crate::plan::{Definition, Dimension, Engine, EngineKind, Tune};
use crate::system::files;
use crate::system::time::spell_duration;

#[derive(Debug, Serialize)]
pub(crate) struct Tuning {
    pub(super) best: Options,
    pub(super) candidates: Vec<Candidate>,
    pub(super) confirmation: Option<Pairing>,
    /// The winner against the fixed opponent again, on unused openings.
    pub(super) retest: Option<Pairing>,
    #[serde(skip)]
    pub(super) engine: String,
}

impl Tuning {
    pub(super) fn new(outcome: TuneOutcome, tune: &Tune, pairings: &[Pairing]) -> Self {
        let find = |names: Option<[String; 2]>| {
            pairings.iter().find(|it| Some(&it.engines) == names.as_ref()).cloned()
        };
        let TuneOutcome { best, candidates, confirmation, retest } = outcome;
        Self {
            best,
            candidates,
            confirmation: find(confirmation),
            retest: find(retest),
            engine: tune.engine.clone(),
        }
    }

    /// Score against each option's value, with the other options at their best.
    pub(super) fn charts(&self, tune: &Tune) -> Vec<Chart> {
        let chart = |Dimension { name, .. }: &Dimension| {
            let in_line = |it: &&Candidate| {
                self.best
                    .iter()
                    .all(|(other, value)| other == name || it.options.get(other) == Some(value))
            };
            let point = |it: &Candidate| {
                let interval =
                    it.score_low.zip(it.score_high).map(|(low, high)| [100.0 * low, 100.0 * high]);
                Some(Point {
                    x: it.options.get(name)?.as_number()?,
                    y: 100.0 * it.score?,
                    interval,
                })
            };
            let mut points: Vec<Point> =
                self.candidates.iter().filter(in_line).filter_map(point).collect();
            points.sort_by(|a, b| a.x.total_cmp(&b.x));
            (!points.is_empty()).then(|| Chart {
                title: format!("Score of {} by {name}", tune.engine),
                x_label: name.clone(),
                y_label: "score, %".to_owned(),
                series: vec![Series { name: tune.engine.clone(), points }],
            })
        };
        tune.options.iter().filter_map(chart).collect()
    }
}

/// Writes a finished tuning run's curves and its winner, and gives the winner's path.
pub(super) fn write_winner(
    summary: &Summary,
    definition: &Definition,
    folder: &Path,
) -> Result<Option<PathBuf>> {
    let Some(tuning) = summary.tuning.as_ref().filter(|_| summary.complete) else {
        return Ok(None);
    };
    for curve in &summary.charts {
        files::write(
            &folder.join(files::safe_name(&format!("score-{}.svg", curve.x_label))),
            chart::svg(curve),
        )?;
    }
    let path = folder.join("best.toml");
    let text = toml::to_string(&engine_file(definition.engine(&tuning.engine), &tuning.best));
    files::write(&path, text.map_err(|cause| Error::writing(&path, cause))?)?;
    Ok(Some(path))
}

fn engine_file(engine: &Engine, best: &Options) -> serde_json::Value {
    let mut file = match &engine.kind {
        EngineKind::Builtin { bot, .. } => json!({"bot": bot}),
        EngineKind::Outside(program) => json!({
            "command": std::iter::once(program.path.to_string_lossy().into_owned()).chain(program.arguments.clone()).collect::<Vec<_>>(),
            "protocol": program.protocol,
            "dir": program.dir.to_string_lossy(),
            "restart": program.restart,
            "startup_timeout": spell_duration(program.startup_timeout),
            "move_timeout": spell_duration(program.move_timeout),
            "env": program.env,
        }),
    };
    file["options"] = json!(engine.options_with(best));
    // The tournament that uses the file sets the limit, except where a protocol needs its own.
    if let (EngineKind::Outside(program), Limit { depth: Some(depth), .. }) =
        (&engine.kind, engine.limit)
        && program.protocol == crate::plan::Protocol::Nboard
    {
        file["limit"] = json!({"depth": depth});
    }
    file
}
