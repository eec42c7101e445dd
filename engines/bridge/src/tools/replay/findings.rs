//! The tables and charts of `bridge-replay`, and what follows from them.

use joust_core::{Chart, Findings, Sample, Series, Table};
use serde_json::{Value, json};

use super::history::{
    CLASS_NOTEBOOK, CLASS_RULES, Foresight, MODELS, NO_STYLES, ONE_RULE, OWN_NOTEBOOK,
};
use super::{Change, DECLARERS, Replayed};
use crate::bots::Style;

/// The declarer with the paper's model.
const PAPERS: usize = 1;
/// Each model that tells players apart, with its like that does not.
const STYLED: [(usize, usize); 3] =
    [(CLASS_RULES, ONE_RULE), (CLASS_NOTEBOOK, NO_STYLES), (OWN_NOTEBOOK, NO_STYLES)];

/// The mean of figures, each with its deal, in the deals' order. The tables of one deal go alike,
/// so each deal is one sample.
fn by_deal(figures: impl Iterator<Item = (usize, f64)>) -> Sample {
    let figures: Vec<_> = figures.collect();
    let mean = |tables: &[(usize, f64)]| tables.iter().map(|it| it.1).collect::<Sample>().mean();
    figures.chunk_by(|one, other| one.0 == other.0).map(mean).collect()
}

/// A mean, and the half width of its interval.
fn cells(sample: Sample) -> [Value; 2] {
    [json!(sample.checked_mean()), json!(sample.margin())]
}

fn in_words(sample: Sample) -> String {
    let margin = sample.margin().map(|it| format!(" ± {it:.3}")).unwrap_or_default();
    format!("{:+.3}{margin}", sample.mean())
}

/// The word for a mean that is surely above zero, surely below, or neither.
fn verdict(sample: Sample, [above, below, neither]: [&str; 3]) -> &str {
    match sample.margin() {
        Some(margin) if sample.mean() > margin => above,
        Some(margin) if sample.mean() < -margin => below,
        _ => neither,
    }
}

/// The IMPs that a declarer's model gains over having none.
fn gain<'a>(games: impl IntoIterator<Item = &'a Replayed>, declarer: usize) -> Sample {
    let gain = |it: &Replayed| it.by_declarer[declarer].imps - it.by_declarer[0].imps;
    by_deal(games.into_iter().map(|it| (it.deal, gain(it))))
}

/// The games with more tricks than the real declarer took, and those with fewer.
fn changed(changes: impl Iterator<Item = Change> + Clone) -> [usize; 2] {
    [1.0, -1.0].map(|sign| changes.clone().filter(|it| sign * it.tricks > 0.0).count())
}

/// The bits that one model saves on another.
fn saving<'a>(all: impl IntoIterator<Item = &'a Foresight>, models: (usize, usize)) -> Sample {
    by_deal(all.into_iter().map(|it| (it.deal, it.bits[models.1] - it.bits[models.0])))
}

fn replay_table(games: &[Replayed]) -> Table {
    let columns = [
        "declarer",
        "games",
        "better",
        "worse",
        "tricks",
        "tricks_ci",
        "imps",
        "imps_ci",
        "gain",
        "gain_ci",
    ];
    let mut table =
        Table::new("Against the real declarer, and the gain in IMPs over no model", &columns);
    for (nth, name) in DECLARERS.into_iter().chain(["all double dummy"]).enumerate() {
        let changes = games.iter().map(|it| *it.by_declarer.get(nth).unwrap_or(&it.at_best));
        let mut row = vec![json!(name), json!(games.len())];
        row.extend(changed(changes.clone()).map(Value::from));
        let deals = || games.iter().map(|it| it.deal);
        row.extend(cells(by_deal(deals().zip(changes.clone().map(|it| it.tricks)))));
        row.extend(cells(by_deal(deals().zip(changes.map(|it| it.imps)))));
        let has_model = (1..DECLARERS.len()).contains(&nth);
        row.extend(cells(if has_model { gain(games, nth) } else { Sample::default() }));
        table.rows.push(row);
    }
    table
}

fn class_table(games: &[Replayed]) -> Table {
    let columns = ["defenders", "games", "better", "worse", "gain", "gain_ci"];
    let mut table = Table::new("The class's rules, by the defenders' class", &columns);
    for class in [Some(Style::Conservative), Some(Style::Risky), None] {
        let games = games.iter().filter(|it| it.class == class);
        let name = class.map_or("mixed or neither", Style::name);
        let mut row = vec![json!(name), json!(games.clone().count())];
        row.extend(changed(games.clone().map(|it| it.by_declarer[PAPERS])).map(Value::from));
        row.extend(cells(gain(games, PAPERS)));
        table.rows.push(row);
    }
    table
}

fn foresight_table(all: &[Foresight]) -> Table {
    let columns = ["model", "foreseen", "foreseen_ci", "bits", "bits_ci", "saved", "saved_ci"];
    let title = "Real cards foreseen, and the bits saved on the like model with no styles";
    let mut table = Table::new(title, &columns);
    for (model, name) in MODELS.into_iter().enumerate() {
        let mut row = vec![json!(name)];
        row.extend(cells(by_deal(all.iter().map(|it| (it.deal, it.hits[model])))));
        row.extend(cells(by_deal(all.iter().map(|it| (it.deal, it.bits[model])))));
        let pair = STYLED.into_iter().find(|it| it.0 == model);
        row.extend(cells(pair.map(|models| saving(all, models)).unwrap_or_default()));
        table.rows.push(row);
    }
    table
}

fn chart(title: &str, x_label: &str, y_label: &str, series: Vec<Series>) -> Chart {
    let [title, x_label, y_label] = [title, x_label, y_label].map(str::to_owned);
    Chart { title, x_label, y_label, series }
}

fn gain_chart(games: &[Replayed]) -> Chart {
    let mut counts: Vec<usize> = (1..=10).map(|tenth| (tenth * games.len()).div_ceil(10)).collect();
    counts.dedup();
    let curve = |declarer: usize| {
        let point = |&count: &usize| gain(&games[..count], declarer).point(count as f64);
        Series { name: DECLARERS[declarer].to_owned(), points: counts.iter().map(point).collect() }
    };
    let series = (1..DECLARERS.len()).map(curve).collect();
    chart("Gain over no model", "games replayed", "IMPs a game", series)
}

fn foresight_chart(all: &[Foresight]) -> Chart {
    // Each band of experience is twice as wide as the last.
    let band = |it: &Foresight| it.earlier.max(1).ilog2();
    let curve = |models: (usize, usize)| {
        let point = |nth: u32| {
            let those = all.iter().filter(|it| band(it) == nth);
            let earlier: Sample = those.clone().map(|it| it.earlier as f64).collect();
            Some(saving(those, models).point(earlier.checked_mean()?))
        };
        let points = (0..usize::BITS).filter_map(point).collect();
        Series { name: MODELS[models.0].to_owned(), points }
    };
    let series = STYLED.map(curve).into();
    chart("Foresight against no styles", "the player's earlier boards", "bits saved a card", series)
}

fn notes(games: &[Replayed], all: &[Foresight]) -> Vec<String> {
    let in_thirty = |declarer: usize| {
        let counts = changed(games.iter().map(|it| it.by_declarer[declarer]));
        counts.map(|count| 30.0 * count as f64 / games.len() as f64)
    };
    let ([better, worse], [better_without, worse_without]) = (in_thirty(PAPERS), in_thirty(0));
    let mut notes = vec![format!(
        "In 30 games the paper's model improves {better:.1} scores and worsens {worse:.1}, and no \
         model improves {better_without:.1} and worsens {worse_without:.1}. The paper improved 6."
    )];
    for (declarer, name) in DECLARERS.into_iter().enumerate().skip(1) {
        let gain = gain(games, declarer);
        let word = verdict(gain, ["gains on", "loses to", "cannot be told from"]);
        notes.push(format!("In play, `{name}` {word} no model: {} IMPs a game.", in_words(gain)));
    }
    let cards: usize = all.iter().map(|it| it.cards).sum();
    for models in STYLED {
        let (saved, name, plain) = (saving(all, models), MODELS[models.0], MODELS[models.1]);
        let word = verdict(saved, ["better than", "worse than", "no differently from"]);
        notes.push(format!(
            "`{name}` foresees {cards} held-out cards {word} `{plain}`: {} bits saved a card.",
            in_words(saved)
        ));
    }
    notes
}

pub(super) fn of(scope: String, games: &[Replayed], foresight: &[Foresight]) -> Findings {
    Findings {
        tables: vec![replay_table(games), class_table(games), foresight_table(foresight)],
        charts: vec![gain_chart(games), foresight_chart(foresight)],
        notes: [vec![scope], notes(games, foresight)].concat(),
        product: None,
    }
}
