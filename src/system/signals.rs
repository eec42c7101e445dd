//! Requests to stop, from the terminal or from other processes.

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::cancel::Canceller;
use crate::error::{Error, Result};

/// Cancels at Ctrl-C, at a request to terminate and when the terminal is closed. Ctrl-C after any
/// of these ends the process at once.
pub(crate) fn cancel_on_signal(canceller: Canceller) -> Result<()> {
    let failed = |source| Error::System { action: "listen for signals", source };
    let mut signals = Signals::new([SIGINT, SIGTERM]).map_err(failed)?;
    if !is_ignored(SIGHUP) {
        signals.add_signal(SIGHUP).map_err(failed)?;
    }
    let listen = move || {
        for signal in signals.forever() {
            if signal == SIGINT && canceller.is_cancelled() {
                signal_hook::low_level::exit(Error::Interrupted.status().into());
            }
            canceller.cancel();
        }
    };
    std::thread::Builder::new().name("signals".to_owned()).spawn(listen).map(drop).map_err(failed)
}

/// Whether the process was started to ignore a signal, as `nohup` does.
#[expect(unsafe_code, reason = "no safe call reads a signal's disposition")]
fn is_ignored(signal: i32) -> bool {
    use nix::libc;

    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Makes a write past the limit on file size an error, as on a full disk, in place of a kill.
pub(crate) fn survive_file_size_limit() -> Result<()> {
    signal_hook::flag::register(SIGXFSZ, std::sync::Arc::default())
        .map(drop)
        .map_err(|source| Error::System { action: "listen for signals", source })
}
