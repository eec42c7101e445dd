//! The limits in KataGo's own configuration, which it would obey together with the one it is given.

use joust_core::Limit;

use super::Gtp;
use crate::player::Fault;

/// The largest count that KataGo takes, 2 to the power of 50.
const NO_COUNT: &str = "1125899906842624";

/// Each parameter with the value at which it no longer decides when a search ends.
const LIFTED: [(&str, &str); 4] = [
    ("maxVisits", NO_COUNT),
    ("maxPlayouts", NO_COUNT),
    ("maxTime", "1e20"),
    // The seconds that it keeps back from each move. A pipe needs far fewer than a Go server does.
    ("lagBuffer", "0.05"),
];

impl Gtp {
    /// Makes way for a limit, except where the engine's `options` set a parameter.
    pub(super) fn lift_katago_limits(&mut self, limit: &Limit) -> Result<(), Fault> {
        // KataGo knows no depth, and so would search without end.
        if limit.nodes.is_none() && limit.move_time.is_none() && limit.clock.is_none() {
            return Ok(());
        }
        for (parameter, value) in LIFTED {
            if !self.option_commands.values().any(|command| command.contains(parameter)) {
                self.send_if_known(&format!("kata-set-param {parameter} {value}"))?;
            }
        }
        Ok(())
    }
}
