//! What `joust solve`, `study` and `train` do for bridge.

mod solve;
mod styles;
mod train;

use joust_core::{Invalid, Tool, ToolCall, text};

const MAX_FILE_BYTES: u64 = 1 << 30;

pub(crate) fn all() -> [Tool; 3] {
    [solve::tool(), styles::tool(), train::tool()]
}

/// Hands each input file to `read`, which gives the number of deals in it.
fn read_inputs(
    call: &ToolCall,
    mut read: impl FnMut(&[u8]) -> Result<usize, Invalid>,
) -> Result<(), Invalid> {
    if call.inputs.is_empty() {
        return Err(Invalid::new("name a file of deals"));
    }
    for file in &call.inputs {
        if read(&text::read_file(file, MAX_FILE_BYTES)?).map_err(|it| it.in_file(file))? == 0 {
            return Err(Invalid::new("the file has no deals").in_file(file));
        }
    }
    Ok(())
}
