//! An engine, as a game sees it when it tells it of the rules.

use joust_core::gtp::Remote;

use super::Gtp;
use super::reply::{require, send_command};
use crate::player::Fault;
use crate::protocol::link::Link;

/// After a fault nothing more is sent.
struct Connected<'a> {
    gtp: &'a mut Gtp,
    link: &'a mut Link,
    fault: Option<Fault>,
}

impl Gtp {
    pub(super) fn lend(
        &mut self,
        link: &mut Link,
        talk: impl FnOnce(&mut dyn Remote),
    ) -> Result<(), Fault> {
        let mut connected = Connected { gtp: self, link, fault: None };
        talk(&mut connected);
        connected.fault.map_or(Ok(()), Err)
    }
}

impl Connected<'_> {
    fn attempt<T>(
        &mut self,
        step: impl FnOnce(&mut Gtp, &mut Link) -> Result<T, Fault>,
    ) -> Option<T> {
        if self.fault.is_some() {
            return None;
        }
        step(self.gtp, self.link).map_err(|fault| self.fault = Some(fault)).ok()
    }
}

impl Remote for Connected<'_> {
    fn knows(&self, command: &str) -> bool {
        self.gtp.knows(command)
    }

    fn is_set_by_user(&self, command: &str) -> bool {
        self.gtp.option_names.contains(command)
    }

    fn send(&mut self, command: &str) -> bool {
        self.attempt(|gtp, link| gtp.send_if_known(link, command)).flatten().is_some()
    }

    fn set_komi(&mut self, komi: f64) {
        self.attempt(|_, link| require(link, &format!("komi {komi}")));
    }

    fn try_out(&mut self, commands: &[&str]) -> Option<String> {
        let script = commands.join("\n");
        if let Some(reply) = self.gtp.trials.get(&script) {
            return reply.clone();
        }
        self.attempt(|gtp, link| {
            let mut reply = None;
            for command in commands {
                reply = send_command(link, command)?.ok();
                if reply.is_none() {
                    break;
                }
            }
            gtp.trials.insert(script, reply.clone());
            gtp.begin(link).map(|()| reply)
        })?
    }
}
