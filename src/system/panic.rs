//! Catching the panics of games, bots and tools.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use joust_core::Invalid;
use joust_core::text::printable;

thread_local! {
    /// `Some` while this thread runs catch_panic code; then, the message of its panic.
    static PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// A caught panic. Its message begins with "panicked".
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Panic(String);

impl From<Panic> for Invalid {
    fn from(panic: Panic) -> Self {
        Self::new(panic.0)
    }
}

/// Runs other people's code, and gives the message of its panic in place of printing it.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            PANIC.with_borrow_mut(|slot| match slot {
                Some(message) => *message = printable(&info.to_string().replace('\n', " ")),
                None => usual(info),
            });
        }));
    });
    let outer = PANIC.replace(Some(String::new()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    let message = PANIC.replace(outer).filter(|message| !message.is_empty());
    outcome.map_err(|_| Panic(message.unwrap_or_else(|| "panicked".to_owned())))
}
