//! A recorded game played again, with a bot as declarer.

use joust_core::{Bot, Briefing, Limit, Request, Seed};

use super::budget::Budget;
use super::modelling::{cards_of, likely_deals};
use super::monte_carlo::MonteCarlo;
use super::oracle::DoubleDummy;
use super::pool::{Clues, Pool};
use super::{Belief, Sight};
use crate::play::Play;
use crate::{Seat, State, View};

/// Who takes the defenders' seats once the play has left the record.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Defence {
    MonteCarlo,
    DoubleDummy,
}

/// Declarer's tricks when it takes over after `prelude` cards, with or without beliefs about the
/// opening leader and the other defender.
///
/// Declarer keeps to the recorded card unless it rates another higher, and while it does so the
/// defenders play theirs. The beliefs are about the real defenders and not their stand-ins, so they
/// explain only recorded cards, and foresee no answers.
pub(crate) fn replay(
    recorded: &State,
    prelude: usize,
    beliefs: Option<&[Belief; 2]>,
    defence: Defence,
    samples: usize,
    seed: Seed,
) -> u8 {
    let (record, contract) = (recorded.play.cards(), recorded.play.contract);
    let mut state = State { play: Play::new(contract), ..recorded.clone() };
    record.iter().take(prelude).for_each(|&card| state.play.push(card));
    let mut bots = Seat::ALL.map(|seat| {
        let mut bot = MonteCarlo::new(samples, true);
        bot.new_game(&Briefing::new(seed.numbered(seat.index() as u64), 0, None));
        bot
    });
    let (mut pool, mut oracle) = (Pool::default(), DoubleDummy::default());
    let request = Request::new(Limit::default());
    let recorded_card = |play: &Play| record.strip_prefix(play.cards())?.first().copied();
    while !state.play.is_over() {
        let (play, view) = (&state.play, View::of(&state, state.play.chooser()));
        let real = recorded_card(play);
        let (bot, sight) = (&mut bots[view.seat.index()], Sight::new(play, &view.visible));
        let card = if play.declarer_moves() && sight.has_choice() {
            let budget = Budget::new(&request, &bot.solver);
            let race = match beliefs {
                None => bot.even_race(&view, &budget),
                Some([left, right]) => {
                    let of_seat =
                        |seat| if seat == contract.declarer.after(1) { left } else { right };
                    let mut observed = cards_of(play, 0, false);
                    observed.retain(|(before, card)| recorded_card(before) == Some(*card));
                    let clues = Clues { observed: &observed, beliefs: Seat::ALL.map(of_seat) };
                    let deals = likely_deals(bot, &mut pool, &view, &clues, &budget);
                    bot.race(&view, &budget, &deals, None)
                }
            };
            let touch = |one, other| sight.lowest_equal(one) == sight.lowest_equal(other);
            let as_good = real.filter(|&real| race.winners().iter().any(|it| touch(it, real)));
            as_good.or(Some(race.standings()[0].card))
        } else if real.is_some() {
            real
        } else if defence == Defence::DoubleDummy && !play.declarer_moves() {
            oracle.choose(&state, &request).choice
        } else {
            bot.choose(&view, &request).choice
        };
        state.play.push(card.expect("these bots never resign"));
    }
    state.play.declarer_tricks
}
