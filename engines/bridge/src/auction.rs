//! The calls that lead to a contract.

use std::fmt;

use joust_core::Invalid;
use joust_core::text::quoted;

use crate::cards::Seat;
use crate::contract::{Bid, Contract, Doubling};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Call {
    Pass,
    Double,
    Redouble,
    Bid(Bid),
}

impl Call {
    pub(crate) fn parse(text: &str) -> Result<Self, Invalid> {
        match &*text.to_ascii_uppercase() {
            "PASS" | "P" => Ok(Self::Pass),
            "X" | "D" | "DBL" => Ok(Self::Double),
            "XX" | "R" | "RDBL" => Ok(Self::Redouble),
            bid => Bid::parse(bid)
                .map(Self::Bid)
                .ok_or_else(|| Invalid::new(format!("{} is not a call", quoted(text)))),
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pass => f.write_str("Pass"),
            Self::Double => f.write_str("X"),
            Self::Redouble => f.write_str("XX"),
            Self::Bid(bid) => bid.fmt(f),
        }
    }
}

/// A legal sequence of calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Auction {
    pub(crate) dealer: Seat,
    calls: Vec<Call>,
    contract: Option<Contract>,
}

impl Auction {
    pub(crate) fn new(dealer: Seat) -> Self {
        Self { dealer, calls: Vec::new(), contract: None }
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = (Seat, Call)> {
        self.calls.iter().enumerate().map(|(number, &call)| (self.dealer.after(number), call))
    }

    pub(crate) fn texts(&self) -> Vec<String> {
        self.calls.iter().map(Call::to_string).collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub(crate) fn is_over(&self) -> bool {
        matches!(self.calls[..], [.., _, Call::Pass, Call::Pass, Call::Pass])
    }

    pub(crate) fn caller(&self) -> Seat {
        self.dealer.after(self.calls.len())
    }

    /// The contract if everyone passes from here.
    pub(crate) fn contract(&self) -> Option<Contract> {
        self.contract
    }

    pub(crate) fn allows(&self, call: Call) -> bool {
        let stands = |doubling, own: bool| {
            self.contract.is_some_and(|it| {
                it.doubling == doubling && it.declarer.sides_with(self.caller()) == own
            })
        };
        !self.is_over()
            && match call {
                Call::Pass => true,
                Call::Double => stands(Doubling::Undoubled, false),
                Call::Redouble => stands(Doubling::Doubled, true),
                Call::Bid(bid) => bid.level() <= 7 && self.contract.is_none_or(|it| bid > it.bid),
            }
    }

    pub(crate) fn push(&mut self, call: Call) -> Result<(), Invalid> {
        let caller = self.caller();
        if !self.allows(call) {
            let when = match self.contract {
                _ if self.is_over() => "after the auction is over".to_owned(),
                Some(contract) => format!("over {contract} by {}", contract.declarer.name()),
                None => "before any bid".to_owned(),
            };
            return Err(Invalid::new(format!("{} cannot call {call} {when}", caller.name())));
        }
        let doubled = |doubling| self.contract.map(|it| Contract { doubling, ..it });
        self.contract = match call {
            Call::Pass => self.contract,
            Call::Double => doubled(Doubling::Doubled),
            Call::Redouble => doubled(Doubling::Redoubled),
            Call::Bid(bid) => {
                let named_it = |&(seat, call): &(Seat, Call)| {
                    seat.sides_with(caller)
                        && matches!(call, Call::Bid(earlier) if earlier.strain() == bid.strain())
                };
                let declarer = self.calls().find(named_it).map_or(caller, |(seat, _)| seat);
                Some(Contract { bid, doubling: Doubling::Undoubled, declarer })
            }
        };
        self.calls.push(call);
        Ok(())
    }

    /// Some archives leave out the passes before the opening bid. The declarer says how many.
    pub(crate) fn restore_passes(&mut self, declarer: Seat) {
        if let (Some(Call::Bid(_)), Some(contract)) = (self.calls.first(), &mut self.contract) {
            let missing = (4 + declarer.index() - contract.declarer.index()) % 4;
            contract.declarer = declarer;
            self.calls.splice(..0, vec![Call::Pass; missing]);
        }
    }

    /// Refuses a contract that the calls, if there are any, do not lead to.
    pub(crate) fn check(&self, contract: Option<Contract>) -> Result<(), Invalid> {
        let words = |contract: Option<Contract>| {
            contract.map_or("Pass".to_owned(), |it| format!("{it} by {}", it.declarer.name()))
        };
        if self.is_empty() || self.is_over() && self.contract == contract {
            return Ok(());
        }
        let cause = match self.is_over() {
            true => format!("ends in {}", words(self.contract)),
            false => "is not over".to_owned(),
        };
        let contract = words(contract);
        Err(Invalid::new(format!("the contract {contract} is impossible: the auction {cause}")))
    }
}
