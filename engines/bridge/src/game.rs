//! Bridge as a [`Game`].

use joust_core::{
    Capabilities, CardTable, Game, Invalid, Limit, Measure, MoveError, Opening, OptionSpec,
    Options, Outcome, Picture, ScoreScale, Seed, Side, Turn,
};

use crate::cards::{Card, Seat};
use crate::contract::imps;
use crate::play::{Play, TRICKS};
use crate::{Solver, State, View, dealer};

/// The places of declarer and the two defenders, to the left of declarer.
const PLACES: [usize; 3] = [0, 1, 3];
/// The name of each side's measure.
const TRICKS_LOST: [&str; 2] = ["tricks lost declaring", "tricks lost defending"];

/// The card play of a contract. Its seats are declarer, the opening leader and the other defender.
#[derive(Clone, Copy, Debug)]
pub struct Bridge {
    tricks: usize,
}

impl Bridge {
    /// The cards that are played before the engines take over.
    pub(crate) fn prelude(self) -> usize {
        4 * (TRICKS - self.tricks)
    }

    fn begin(self, mut state: State) -> Opening {
        dealer::play_until(&mut state, self.prelude());
        state.opening()
    }
}

/// The tricks that declarer and the defenders gave away from `start` on, judged double dummy.
fn tricks_lost(start: &State, end: &State) -> [u8; 2] {
    let (mut solver, mut lost) = (Solver::new(), [0; 2]);
    let mut worth = |play: &Play, guess: Option<u8>| {
        let (declarer, taken) = (play.contract.declarer, play.declarer_tricks);
        let guess = guess.map(|total| total.saturating_sub(taken));
        taken + solver.tricks(&play.position(&end.deal.0), declarer, guess)
    };
    let mut before = worth(&start.play, None);
    for (mut play, card) in end.play.history().skip(start.play.cards().len()) {
        let side = usize::from(!play.declarer_moves());
        play.push(card);
        let after = worth(&play, Some(before));
        lost[side] += before.abs_diff(after);
        before = after;
    }
    lost
}

impl Game for Bridge {
    type State = State;
    type View = View;
    type Move = Card;

    const NAME: &'static str = "bridge";
    const ABOUT: &'static str = "The card play of a bridge contract, at duplicate";
    const SIDES: [&'static str; 2] = ["Declarer", "Defence"];
    const SEATS: &'static [Side] = &[Side::First, Side::Second, Side::Second];
    const MARGIN_UNIT: Option<&'static str> = Some("points");
    const DUPLICATE_UNIT: Option<&'static str> = Some("IMPs");

    fn settings() -> Vec<OptionSpec> {
        let help = "The engines play this many tricks, the last of each board";
        vec![OptionSpec::integer("tricks", TRICKS as i64, 1..=TRICKS as i64, help)]
    }

    fn new(settings: &Options) -> Result<Self, Invalid> {
        Ok(Self { tricks: settings.integer("tricks") as usize })
    }

    fn start(&self, position: Option<&str>) -> Result<State, Invalid> {
        position.map_or_else(|| Ok(dealer::board(&mut Seed::default().generator())), str::parse)
    }

    fn position(&self, state: &State) -> String {
        state.to_string()
    }

    fn turn(&self, state: &State) -> Turn {
        let play = &state.play;
        if play.is_over() {
            let reason = if state.score() > 0 { "contract made" } else { "contract defeated" };
            return Turn::Over(Outcome::by_margin(state.score().into(), reason));
        }
        let chooses = |&places: &usize| play.contract.declarer.after(places) == play.chooser();
        Turn::Seat(PLACES.iter().position(chooses).expect("dummy never chooses"))
    }

    fn view(&self, state: &State, seat: usize) -> View {
        View::of(state, state.play.contract.declarer.after(PLACES[seat]))
    }

    fn legal_moves(&self, view: &View) -> Vec<Card> {
        view.legal().iter().collect()
    }

    fn play(&self, state: &mut State, card: Card) -> Result<(), MoveError> {
        state.play_card(card).map_err(MoveError::Illegal)
    }

    fn parse_move(&self, _: &View, text: &str) -> Result<Card, MoveError> {
        Card::parse(text).ok_or(MoveError::Garbled)
    }

    fn format_move(&self, card: Card) -> String {
        card.to_string()
    }

    /// A bot's effort is set by its `samples`.
    fn default_limit(&self) -> Limit {
        Limit::default()
    }

    fn deal(&self, seed: Seed) -> Option<Opening> {
        Some(self.begin(dealer::board(&mut seed.generator())))
    }

    /// A record gives its board, and as much of its play as `tricks` leaves out.
    fn opening_from(&self, recorded: Opening) -> Result<Opening, Invalid> {
        let mut state = self.start(recorded.start.as_deref())?;
        for text in recorded.moves.iter().take(self.prelude()) {
            state.play_card(crate::state::read_card(text)?).map_err(Invalid::new)?;
        }
        Ok(self.begin(state))
    }

    fn duplicate_margin(&self, [one, other]: [f64; 2]) -> Option<f64> {
        Some(imps((one - other) as i32).into())
    }

    fn measures(&self, start: &State, end: &State) -> Vec<Measure> {
        let lost = tricks_lost(start, end);
        let measure = |side: Side| Measure {
            name: TRICKS_LOST[side.index()].to_owned(),
            side,
            value: lost[side.index()].into(),
        };
        Side::BOTH.map(measure).into()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            loss_measures: &TRICKS_LOST,
            largest_margin: Some(7600.0),
            largest_duplicate_margin: Some(24.0),
            ..Capabilities::default()
        }
    }

    fn score_scale(&self) -> Option<ScoreScale> {
        Some(ScoreScale::new("points", 100.0, 7600.0))
    }

    fn picture(&self, state: &State) -> Option<Picture> {
        let (play, contract) = (&state.play, state.play.contract);
        let label = |seat: Seat| match seat {
            _ if seat == contract.declarer => format!("{}, declarer", seat.name()),
            _ if seat == play.dummy() => format!("{}, dummy", seat.name()),
            _ => seat.name().to_owned(),
        };
        let shown = &play.cards()[play.cards().len().saturating_sub(1) / 4 * 4..];
        let on_table = |seat| shown.iter().find(|&&card| play.played[seat].contains(card));
        let vulnerable = match state.vulnerability.covers(contract.declarer) {
            true => "vulnerable",
            false => "not vulnerable",
        };
        let (declarer, won) = (contract.declarer.name(), play.declarer_tricks);
        let lost = TRICKS - play.tricks_left() - usize::from(won);
        Some(Picture::Cards(Box::new(CardTable {
            labels: Seat::ALL.map(label),
            hands: Seat::ALL.map(|seat| state.hand(seat).texts()),
            trick: Seat::ALL.map(|seat| on_table(seat).map(Card::to_string)),
            caption: format!("{contract} by {declarer}, {vulnerable}: {won} won, {lost} lost"),
        })))
    }
}
