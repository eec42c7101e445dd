//! Has an outside engine count as the referee does. GTP itself has no command for rules.

use joust_core::gtp::{Remote, parse_score};

use crate::rule_sets::RuleSet;
use crate::scoring::{Compensation, Scoring};
use crate::state::{Position, State};

/// How an engine counts.
type Counting = (Scoring, Compensation);

const PLAIN: Counting = (Scoring::Area, Compensation::None);

/// A finished game with a handicap of two, which each way of counting gives another score.
const TRIAL: &str = "boardsize 5, clear_board, komi 0, set_free_handicap C1 C2, \
    play w D1, play b C3, play w D2, play b C4, play w D3, play b C5, play w D4, play b B3, \
    play w D5, play b A3, play w pass, play b B2, play w pass, play b B4, play w pass, play b pass, \
    final_score";
const TRIAL_SCORES: [(f64, Counting); 4] = [
    (5.0, PLAIN),
    (4.0, (Scoring::Area, Compensation::AllButOne)),
    (3.0, (Scoring::Area, Compensation::EachStone)),
    (1.0, (Scoring::Territory, Compensation::None)),
];

pub(crate) fn tell_rules(state: &State, engine: &mut dyn Remote) {
    let (start, mut rules) = (&state.start, state.rules.rule_set());
    if ["kata-set-rules", "kata-set-rule", "kgs-rules"].iter().any(|it| engine.is_set_by_user(it)) {
        return;
    }
    if state.now.cleanup {
        // KataGo has no command to clean up, and would otherwise pass again.
        engine.send("kata-set-rule friendlyPassOk false");
        return;
    }
    if start.handicap() == 0 && start.surplus() > 1.0 {
        // Engines take any start with only black stones for a handicap.
        rules.compensation = Compensation::None;
    }
    if engine.send(&joust_command(rules)) || engine.send(&katago_command(rules)) {
        return;
    }
    let (name, stated) = kgs_rules(rules);
    let command = format!("kgs-rules {name}");
    let counting = match (engine.send(&command), stated) {
        (true, Some(counting)) => counting,
        // Without a handicap, no way of counting calls for another komi.
        _ if start.handicap() == 0 => return,
        (true, None) => {
            let counting = measure(engine, Some(&command));
            engine.send(&command);
            counting
        }
        (false, _) => measure(engine, None),
    };
    // Stones that are played one by one are no handicap to it.
    let counting =
        if engine.knows("set_free_handicap") { counting } else { (counting.0, Compensation::None) };
    let missing = bonus((rules.scoring, rules.compensation), start) - bonus(counting, start);
    if missing != 0.0 {
        engine.set_komi(state.rules.komi + missing);
    }
}

/// What White has beyond the komi at the start, in terms of area.
fn bonus((scoring, compensation): Counting, start: &Position) -> f64 {
    let stones = if scoring == Scoring::Territory { start.surplus() } else { 0.0 };
    stones + compensation.points(start.handicap())
}

fn joust_command(rules: RuleSet) -> String {
    let settings = rules.settings();
    let settings = settings.iter().map(|(name, value)| format!(" {name}={value}"));
    format!("joust-rules{}", String::from_iter(settings))
}

fn katago_command(rules: RuleSet) -> String {
    let [ko, scoring, tax, compensation] = rules.katago_words();
    let rules = serde_json::json!({
        "ko": ko, "scoring": scoring, "tax": tax, "suicide": rules.suicide,
        "whiteHandicapBonus": compensation, "hasButton": false, "friendlyPassOk": true,
    });
    format!("kata-set-rules {rules}")
}

/// The nearest rules that KGS has a word for, and how they count where engines agree on that.
fn kgs_rules(rules: RuleSet) -> (&'static str, Option<Counting>) {
    match (rules.scoring, rules.compensation) {
        (Scoring::Territory, _) => ("japanese", Some((Scoring::Territory, Compensation::None))),
        _ if rules.suicide => ("new_zealand", None),
        counting @ (_, Compensation::AllButOne) => ("aga", Some(counting)),
        _ => ("chinese", Some((Scoring::Area, Compensation::EachStone))),
    }
}

/// Finds out how an engine counts by having it score a game.
fn measure(engine: &mut dyn Remote, rules_command: Option<&str>) -> Counting {
    if !engine.knows("final_score") || !engine.knows("set_free_handicap") {
        return PLAIN;
    }
    let commands: Vec<&str> = rules_command.into_iter().chain(TRIAL.split(", ")).collect();
    let score = engine.try_out(&commands).and_then(|reply| parse_score(&reply));
    let found = TRIAL_SCORES.into_iter().find(|&(points, _)| Some(points) == score);
    found.map_or(PLAIN, |(_, counting)| counting)
}

#[cfg(test)]
mod tests {
    use joust_core::{Game, Options, Value};

    use super::*;
    use crate::bits::Bits;
    use crate::rules::{Go, Ko};
    use crate::vertex::Move;

    #[test]
    fn the_trial_has_the_scores_that_it_is_judged_by() {
        for (score, (scoring, compensation)) in TRIAL_SCORES {
            let mut settings: Options =
                RuleSet { scoring, compensation, ko: Ko::Simple, suicide: false }.settings();
            settings.set("size", Value::Integer(5));
            settings.set("komi", Value::Real(0.0));
            let start = Some("...../...../...../..X../..X.. white");
            let mut state = Go::with(&settings).unwrap().start(start).unwrap();
            for played in TRIAL.split(", ").filter_map(|command| command.strip_prefix("play ")) {
                state.play(Move::parse(&played[2..], 5).unwrap()).unwrap();
            }
            assert_eq!(state.margin_without(Bits::EMPTY), score);
        }
    }
}
