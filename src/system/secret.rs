//! Random bytes that nobody can foresee.

use ring::rand::{SecureRandom, SystemRandom};

use crate::error::{Error, Result};

pub(crate) fn draw<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    let failed =
        |_| Error::System { action: "draw a secret", source: std::io::Error::last_os_error() };
    SystemRandom::new().fill(&mut bytes).map_err(failed)?;
    Ok(bytes)
}
