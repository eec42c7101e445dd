//! An engine, as a game sees it when it tells it of the rules.

use joust_core::erased::Board;
use joust_core::gtp::Remote;

use super::Gtp;
use crate::player::Fault;

impl Gtp {
    pub(super) fn tell_rules(&mut self, board: &dyn Board) -> Result<(), Fault> {
        board.tell_rules(self);
        self.fault.take().map_or(Ok(()), Err)
    }

    /// After a fault nothing more is sent.
    fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Option<T> {
        if self.fault.is_some() {
            return None;
        }
        step(self).map_err(|fault| self.fault = Some(fault)).ok()
    }
}

impl Remote for Gtp {
    fn knows(&self, command: &str) -> bool {
        command.split(' ').next().is_some_and(|name| self.known_commands.contains(name))
    }

    fn is_set_by_user(&self, command: &str) -> bool {
        self.option_commands.contains_key(command)
    }

    fn send(&mut self, command: &str) -> bool {
        self.attempt(|gtp| gtp.send_if_known(command)).flatten().is_some()
    }

    fn set_komi(&mut self, komi: f64) {
        self.attempt(|gtp| gtp.require(&format!("komi {komi}")));
    }

    fn try_out(&mut self, commands: &[&str]) -> Option<String> {
        let script = commands.join("\n");
        if let Some(reply) = self.trials.get(&script) {
            return reply.clone();
        }
        self.attempt(|gtp| {
            let mut reply = None;
            for command in commands {
                reply = gtp.send_command(command)?.ok();
                if reply.is_none() {
                    break;
                }
            }
            gtp.trials.insert(script, reply.clone());
            gtp.begin().map(|()| reply)
        })?
    }
}
