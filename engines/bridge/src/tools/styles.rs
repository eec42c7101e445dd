//! `joust study bridge-styles`: the class of each player in PBN or LIN files.

use std::collections::BTreeMap;

use joust_core::archive::BadRecords;
use joust_core::text::normal_name;
use joust_core::{
    Chart, Findings, Invalid, Observer, OptionSpec, Point, Series, Table, Tool, ToolCall, ToolKind,
};
use serde_json::json;

use crate::bots::{Sight, Steps};
use crate::records::Record;

pub(super) fn tool() -> Tool {
    let boards = "Count each player's last so many boards";
    Tool {
        kind: ToolKind::Study,
        name: "bridge-styles",
        about: "Classifies the players of PBN or LIN files as conservative or risky",
        inputs: Some("PBN or LIN files, or folders of them, with names and play records"),
        product: None,
        options: vec![
            OptionSpec::integer("boards", 100, 1..=1_000_000, boards),
            BadRecords::option(),
        ],
        run,
    }
}

#[derive(Default)]
struct Survey {
    records: usize,
    passed_out: usize,
    played: usize,
    /// Each player's steps on each board on which it chose a card.
    players: BTreeMap<String, Vec<Steps>>,
}

impl Survey {
    fn add(&mut self, record: &Record) {
        self.records += 1;
        self.passed_out += usize::from(record.passed_out);
        self.played += usize::from(!record.cards.is_empty());
        let Some(state) = record.state() else { return };
        let names = record.players.each_ref().map(|name| normal_name(name));
        let mut by_name: BTreeMap<&str, Steps> = BTreeMap::new();
        for (play, card) in state.play.history() {
            let steps = Steps::of(&Sight::new(&play, &state.deal.0), card);
            *by_name.entry(&names[play.chooser().index()]).or_default() += steps;
        }
        for (name, steps) in by_name.into_iter().filter(|(name, _)| !name.is_empty()) {
            self.players.entry(name.to_owned()).or_default().push(steps);
        }
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let mut survey = Survey::default();
    super::each_board(call, observer, |record| survey.add(&record))?;
    let Survey { records, passed_out, played, players } = survey;
    if players.is_empty() {
        return Err(Invalid::new(format!("none of the {records} records has both names and play")));
    }
    let window = call.options.integer("boards") as usize;
    let mut table = Table::new("Players", &["player", "boards", "risky", "cautious", "class"]);
    let mut classes: BTreeMap<&str, Vec<Point>> = BTreeMap::new();
    for (name, boards) in players {
        let (mut steps, counted) = (Steps::default(), boards.len().min(window));
        boards.iter().rev().take(window).for_each(|&board| steps += board);
        let (Steps { risky, cautious }, class) = (steps, steps.class_name());
        table.rows.push(vec![
            json!(name),
            json!(counted),
            json!(risky),
            json!(cautious),
            json!(class),
        ]);
        let point = Point { x: cautious.into(), y: risky.into(), interval: None };
        classes.entry(class).or_default().push(point);
    }
    let counts: Vec<String> =
        classes.iter().map(|(class, it)| format!("{} {class}", it.len())).collect();
    let notes = vec![
        format!("{records} records: {played} with play, and {passed_out} passed out."),
        format!("Players: {}.", counts.join(", ")),
    ];
    let scatter = |(name, mut points): (&str, Vec<Point>)| {
        // Points from left to right would be joined by a line.
        points.sort_by(|a, b| b.x.total_cmp(&a.x));
        Series { name: name.to_owned(), points }
    };
    let chart = Chart {
        title: "Steps of each player".to_owned(),
        x_label: "cautious steps".to_owned(),
        y_label: "risky steps".to_owned(),
        series: classes.into_iter().map(scatter).collect(),
    };
    Ok(Findings { tables: vec![table], charts: vec![chart], notes, product: None })
}
