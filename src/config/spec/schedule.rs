//! `[schedule]` and `[sprt]`.

use joust_core::text::quoted;

use super::engine::{Entry, named};
use crate::competition::formats::{self, FORMATS};
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Contest, Format, Goal, LEAGUE, Question, Schedule, Seating, defaults};
use crate::stats::Sprt;

pub(super) fn schedule(root: &Node, goal: &Goal) -> Schedule {
    let usual_pairs = match goal {
        Goal::League { .. } => defaults::LEAGUE_PAIRS,
        Goal::Test { question: Question::Sprt(_), .. } => defaults::SPRT_PAIRS,
        Goal::Test { question: Question::Clear { .. }, .. } => defaults::UNTIL_CLEAR_PAIRS,
        Goal::Schedule(_) | Goal::Tuning(_) => defaults::PAIRS,
    };
    Schedule {
        pairs: root.count("schedule.pairs").unwrap_or(usual_pairs),
        seats: root.word("schedule.seats").unwrap_or(defaults::SEATS),
    }
}

/// The goal that `[schedule]` and `[sprt]` give. A tuning takes its place once it is prepared.
pub(crate) fn goal(root: &Node, entries: &[Entry], contest: Option<&Contest>) -> Result<Goal> {
    let implied =
        if root.get("schedule.against").is_some() { "gauntlet" } else { defaults::FORMAT };
    let name = root.text("schedule.format").unwrap_or_else(|| implied.to_owned());
    refuse_keys_of_other_formats(root, &name)?;
    let goal = match formats::named(&name) {
        Some(kind) => Goal::Schedule(Format {
            name,
            has_fixed_pairings: kind.has_fixed_pairings,
            against: if kind.has_challengers {
                opponents(root, entries, contest)?
            } else {
                Vec::new()
            },
            settings: (kind.settings.iter())
                .map(|setting| {
                    let given = root.count(&format!("schedule.{}", setting.key));
                    let value = given.unwrap_or_else(|| (setting.default)(entries.len()));
                    (setting.key.to_owned(), value)
                })
                .collect(),
        }),
        None => league(root, entries)?,
    };
    let until_clear =
        root.get("schedule.until_clear").filter(|_| root.is_true("schedule.until_clear"));
    match (root.get("sprt"), until_clear) {
        (Some(_), Some(node)) => {
            Err(node.refuse_key("a match has [sprt] or `until_clear`, not both"))
        }
        (Some(node), None) => test(root, node, "[sprt]", sprt(node)?, goal, entries),
        (None, Some(node)) => test(root, node, "`until_clear`", clear(root)?, goal, entries),
        (None, None) => Ok(goal),
    }
}

fn refuse_keys_of_other_formats(root: &Node, format: &str) -> Result<()> {
    if let Some(stray) = root.get("schedule.precision")
        && format != LEAGUE
        && !root.is_true("schedule.until_clear")
    {
        let reason = "`precision` applies only with `format = \"league\"` or `until_clear`";
        return Err(stray.refuse_key(reason));
    }
    let mut owners = Vec::new();
    for kind in FORMATS {
        owners.extend(kind.has_challengers.then_some(("against", kind.name)));
        owners.extend(kind.settings.iter().map(|setting| (setting.key, kind.name)));
    }
    for &(key, owner) in &owners {
        if let Some(stray) = root.get(&format!("schedule.{key}"))
            && !owners.contains(&(key, format))
        {
            let reason = format!("`{key}` applies only with `format = \"{owner}\"`");
            return Err(stray.refuse_key(reason));
        }
    }
    Ok(())
}

fn league(root: &Node, entries: &[Entry]) -> Result<Goal> {
    if root.word("schedule.seats").is_some_and(|seats: Seating| seats != Seating::Swap) {
        return Err(
            root.refuse_at("schedule.seats", "in a league each opening is played from both sides")
        );
    }
    refuse_learners(entries, "a league")?;
    Ok(Goal::League { precision: precision(root) })
}

fn precision(root: &Node) -> f64 {
    root.real("schedule.precision").unwrap_or(defaults::PRECISION)
}

pub(super) fn refuse_learners(entries: &[Entry], what: &str) -> Result<()> {
    let Some(Entry { engine, node, .. }) = entries.iter().find(|entry| entry.engine.learns())
    else {
        return Ok(());
    };
    let name = quoted(&engine.name);
    Err(node.refuse(format!(
        "{name} learns, so its games are not independent; {what} needs `frozen = true`"
    )))
}

fn opponents(root: &Node, entries: &[Entry], contest: Option<&Contest>) -> Result<Vec<String>> {
    let name = |entry: &Entry| entry.engine.name.clone();
    let Some(list) = root.get("schedule.against") else {
        return Ok(entries.iter().skip(1).map(name).collect());
    };
    let unstarted = contest.map_or(&[][..], |contest| &contest.unstarted);
    let opponent = |listed: &Node| match listed.string() {
        absent if unstarted.iter().any(|entrant| entrant.name == absent) => Ok(absent),
        _ => named(entries, listed).map(name),
    };
    let against = root.each("schedule.against").iter().map(opponent).collect::<Result<Vec<_>>>()?;
    let mut names = entries.iter().map(name).chain(unstarted.iter().map(|it| it.name.clone()));
    if against.is_empty() || names.all(|name| against.contains(&name)) {
        return Err(list.refuse("`against` must name at least one engine, but not all of them"));
    }
    Ok(against)
}

fn sprt(node: &Node) -> Result<Question> {
    let sprt = Sprt {
        elo0: node.real("elo0").unwrap_or(Sprt::DEFAULT.elo0),
        elo1: node.real("elo1").unwrap_or(Sprt::DEFAULT.elo1),
        model: node.word("model").unwrap_or(Sprt::DEFAULT.model),
        alpha: node.real("alpha").unwrap_or(Sprt::DEFAULT.alpha),
        beta: node.real("beta").unwrap_or(Sprt::DEFAULT.beta),
    };
    sprt.check().map_err(|error| node.refuse_at(error.key, error))?;
    Ok(Question::Sprt(sprt))
}

fn clear(root: &Node) -> Result<Question> {
    if matches!(root.word("schedule.seats"), Some(Seating::First | Seating::Second)) {
        let reason = "`until_clear` needs both engines to play both sides, or it could never be clear \
                      whether a lead is the engine's or the side's";
        return Err(root.refuse_at("schedule.seats", reason));
    }
    Ok(Question::Clear { precision: precision(root) })
}

/// The schedule as a sequential test, which the `node` with this `name` asks for.
fn test(
    root: &Node,
    node: &Node,
    name: &str,
    question: Question,
    schedule: Goal,
    entries: &[Entry],
) -> Result<Goal> {
    if root.get("tune").is_some() {
        return Err(node.refuse(format!("a file has {name} or [tune], not both")));
    }
    match schedule {
        Goal::Schedule(format) if format.has_fixed_pairings && entries.len() == 2 => {
            refuse_learners(entries, name)?;
            Ok(Goal::Test { format, question })
        }
        _ => Err(node
            .refuse(format!("{name} needs exactly two engines, in a round-robin or a gauntlet"))),
    }
}
