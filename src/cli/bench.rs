//! `joust bench`.

use clap::Args;
use joust_core::text::{printable, quoted};
use serde_json::{Value, json};

use super::bots::LimitFlags;
use super::named_engine;
use super::progress::{ProgressLine, say};
use crate::Registry;
use crate::config::{Node, Spec};
use crate::error::{Error, Result};
use crate::plan::{Engine, Plan};
use crate::report::prose::{counted, interval, short_commit, signed};
use crate::report::{Columns, narrow, terminal};
use crate::runner::bench::{self, OPENINGS, PLIES, Speed, Workload};
use crate::stats::Estimate;

const JSON_FORMAT: u32 = 1;

/// Measure an engine's speed, or find out whether a second one is faster
#[derive(Args)]
#[command(after_help = "\
Examples:
  joust bench chess engine.toml
  joust bench chess engine.toml@main engine.toml@my-branch --runs 30
  joust bench chess ./base ./dev --args bench
  joust bench othello probcut full-width --depth 8")]
pub(super) struct Bench {
    /// A game or a rules program, with any settings, as in go:size=9
    game: String,
    /// A bot, a program or an engine file, with any options
    a: String,
    /// Another, which is compared with the first
    b: Option<String>,
    /// How often each engine is timed
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u64).range(2..=100_000))]
    runs: u64,
    /// The arguments with which each program runs its own benchmark, in place of a `bench` key
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true, conflicts_with_all = ["nodes", "depth", "move_time"])]
    args: Option<String>,
    #[command(flatten)]
    limit: LimitFlags,
    #[command(flatten)]
    output: super::OutputFlag,
}

impl Bench {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        // A tournament has two engines, so one that is alone is entered twice.
        let texts = [&self.a, self.b.as_ref().unwrap_or(&self.a)];
        let tables = texts.iter().map(|text| self.engine_table(registry, text));
        let tables = tables.collect::<Result<Vec<_>>>()?;
        // An engine's own benchmark would ignore a limit or an option of this command line.
        let is_adjusted =
            self.limit.limit() != Default::default() || tables.iter().any(has_options);
        let plan = self.plan(registry, tables)?;
        self.tell_remarks(&plan);
        let has_bench = |engine: &Engine| engine.program().is_some_and(|it| it.bench.is_some());
        let workload = match plan.definition.engines.iter().all(has_bench) && !is_adjusted {
            true => Workload::OwnBench,
            false => Workload::Searches,
        };

        let mut line = ProgressLine::new(0);
        let count = 1 + usize::from(self.b.is_some());
        let progress = |done, total| line.show(done, total, "runs", "");
        let speeds = bench::measure(&plan, count, workload, self.runs, progress)?;
        drop(line);
        let method = method(workload, &speeds, self.runs);
        self.output.print_as(&as_json(workload, &speeds), as_text(method, &speeds))
    }

    /// Tells what preparing the engines has shown, but nothing twice of one that is alone.
    fn tell_remarks(&self, plan: &Plan) {
        let second = quoted(&plan.definition.engines[1].name);
        for (kind, remarks) in [("note", &plan.notes), ("warning", &plan.warnings)] {
            let own = remarks.iter().filter(|it| self.b.is_some() || !it.contains(&second));
            own.for_each(|remark| say(format_args!("{kind}: {remark}")));
        }
    }

    fn engine_table(&self, registry: &Registry, text: &str) -> Result<Node> {
        let mut table = named_engine::table(registry, text)?;
        let Some(arguments) = &self.args else { return Ok(table) };
        let mut command = table.strings("command");
        if command.is_empty() || has_options(&table) {
            return Err(Error::input(format!(
                "--args needs programs without options, and {} is not one; in an engine file, set `bench`",
                quoted(text)
            )));
        }
        let unclosed = || Error::input("in --args, a quotation mark is not closed");
        command.extend(shlex::split(arguments).ok_or_else(unclosed)?);
        table.set("bench", command);
        Ok(table)
    }

    fn plan(&self, registry: &Registry, mut engines: Vec<Node>) -> Result<Plan> {
        named_engine::number_namesakes(&mut engines, '-');
        let mut keys = Node::default();
        keys.set("game", named_engine::game_table(registry, &self.game)?);
        keys.set("referee.move_limit", PLIES.cast_signed());
        keys.set("engine", engines);
        self.limit.set_keys(&mut keys);
        Spec::read(registry, keys, None, &[])?.prepare(registry)
    }
}

fn has_options(table: &Node) -> bool {
    !table.each("options").is_empty()
}

/// What was timed, in a sentence.
fn method(workload: Workload, speeds: &[Speed], runs: u64) -> String {
    let runs = counted(runs, "run");
    match workload {
        Workload::OwnBench => {
            format!("{runs} of each engine's own bench, whose nodes are the signature.")
        }
        Workload::Searches => format!(
            "{runs} of each engine against itself: {PLIES} plies from each of {OPENINGS} openings, at {}.",
            narrow::limit(speeds.iter().map(|speed| speed.engine))
        ),
    }
}

fn commit<'a>(speed: &Speed<'a>) -> Option<&'a str> {
    speed.engine.build().map(|build| &*build.commit)
}

/// The engine that the interval of the ratio shows to be faster.
fn faster<'a>(a: &Speed<'a>, b: &Speed<'a>) -> Option<&'a str> {
    match b.ratio_to(a) {
        Estimate { low: Some(low), .. } if low > 1.0 => Some(&b.engine.name),
        Estimate { high: Some(high), .. } if high < 1.0 => Some(&a.engine.name),
        _ => None,
    }
}

fn verdict(a: &Speed, b: &Speed) -> String {
    let [first, second] = [&a.engine.name, &b.engine.name];
    let finding = match faster(a, b) {
        Some(name) if name == second => format!("{second} is faster than {first}"),
        Some(_) => format!("{second} is slower than {first}"),
        None => format!("{second} and {first} cannot be told apart in speed"),
    };
    let percent: fn(Option<f64>) -> String = |change| signed(change) + "%";
    let change = b.ratio_to(a).map(|ratio| 100.0 * (ratio - 1.0));
    let bounds = interval(change.low, change.high, percent);
    let searches = match a.signature().zip(b.signature()) {
        Some((one, other)) if one == other => "Their signatures are the same.",
        Some(_) => "Their signatures differ, so this says nothing of which is stronger.",
        None => "A signature varies, so they may not search the same.",
    };
    format!("{finding}: {} nodes a second (95%: {bounds}). {searches}", percent(change.value))
}

fn as_text(method: String, speeds: &[Speed]) -> String {
    let whole: fn(Option<f64>) -> String = |speed| format!("{:.0}", speed.unwrap_or_default());
    let table = Columns::new("", speeds)
        .text("engine", |speed| &speed.engine.name)
        .optional("commit", |speed| commit(speed).map(short_commit))
        .text("signature", |speed| {
            speed.signature().map_or("varies".to_owned(), |it| it.to_string())
        })
        .text("nodes/s", |speed| whole(speed.nodes_per_second().value))
        .text("95% interval", |speed| {
            let Estimate { low, high, .. } = speed.nodes_per_second();
            interval(low, high, whole)
        });
    let mut sentences = vec![method];
    if let [a, b] = speeds {
        sentences.push(printable(&verdict(a, b)));
    }
    terminal::findings(&[table.table()], &sentences)
}

fn as_json(workload: Workload, speeds: &[Speed]) -> Value {
    let engines = speeds.iter().map(|speed| {
        let nps = speed.nodes_per_second();
        json!({
            "engine": speed.engine.name, "commit": commit(speed), "signature": speed.signature(),
            "nps": nps.value, "nps_low": nps.low, "nps_high": nps.high,
            "runs": Vec::from_iter(speed.each_run()),
        })
    });
    let (ratio, faster) = match speeds {
        [a, b] => (b.ratio_to(a), faster(a, b)),
        _ => Default::default(),
    };
    json!({
        "format": JSON_FORMAT,
        "workload": if workload == Workload::OwnBench { "bench" } else { "searches" },
        "engines": Vec::from_iter(engines),
        "ratio": ratio.value, "ratio_low": ratio.low, "ratio_high": ratio.high, "faster": faster,
    })
}
