//! Zstandard files. ruzstd decodes one frame, and leaves the rest of a file to its caller.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use super::packed::copy;

/// Unpacks every frame. Files that were packed in parallel, as Lichess's are, have many.
pub(super) fn unpack(mut from: BufReader<&File>, to: &mut dyn Write) -> io::Result<()> {
    let mut frame = FrameDecoder::new();
    while !from.fill_buf()?.is_empty() {
        match StreamingDecoder::new_with_decoder(&mut from, &mut frame) {
            Ok(decoder) => {
                copy(decoder, to)?;
                let stated = frame.get_checksum_from_data();
                if stated.is_some() && stated != frame.get_calculated_checksum() {
                    return Err(io::Error::other("its checksum is wrong"));
                }
            }
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                if io::copy(&mut (&mut from).take(length.into()), &mut io::sink())? < length.into()
                {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::BadMagicNumber(
                _,
            ))) => return Err(io::Error::other("it is not Zstandard data")),
            Err(cause) => return Err(io::Error::other(cause)),
        }
    }
    Ok(())
}
