//! The players.

mod alpha_mu;
mod belief;
mod budget;
mod competent;
mod forecast;
mod modelling;
mod monte_carlo;
mod notebook;
mod oracle;
mod pool;
mod race;
mod replay;
mod sampler;
mod samples;
mod sight;
mod steps;
mod style;

pub(crate) use belief::Belief;
pub(crate) use competent::Choice;
use joust_core::{Bot, BotSpec, Decision, Request};
pub(crate) use notebook::Notebook;
pub(crate) use replay::{Defence, replay};
pub use samples::Samples;
pub(crate) use sight::Sight;
pub(crate) use steps::Steps;
pub(crate) use style::Style;

use crate::{Bridge, Card, View};

pub(crate) fn all() -> [BotSpec<Bridge>; 6] {
    let conservative = "Plays by rule: cashes winners, covers honours, ruffs high, never finesses";
    let risky = "Plays by rule: finesses, ducks, ruffs low and underleads honours";
    [
        monte_carlo::spec(),
        modelling::spec(),
        BotSpec::new(Style::Conservative.name(), conservative, |_, _| Ok(Style::Conservative)),
        BotSpec::new(Style::Risky.name(), risky, |_, _| Ok(Style::Risky)),
        oracle::spec(),
        alpha_mu::spec(),
    ]
}

impl Bot<Bridge> for Style {
    fn choose(&mut self, view: &View, _: &Request) -> Decision<Card> {
        Decision::play(self.card(&Sight::new(&view.play, &view.visible)))
    }
}
