//! LIN, the format of Bridge Base Online: a row of `command|value|`. A hand record is one board;
//! a vugraph file has a heading and then each board in the open and the closed room.

mod board;
mod heading;

use joust_core::text::{decode, quoted};
use joust_core::{Invalid, Place};

use self::board::Board;
use self::heading::Heading;
use crate::records::RecordSink;

/// A command's place, its two letters in lower case, and its value.
type Command<'a> = (Place, [u8; 2], &'a str);

pub(crate) fn read(bytes: &[u8], plies: usize, sink: &mut RecordSink) -> Result<(), Invalid> {
    let text = decode(bytes)?;
    let (mut heading, mut board) = (Heading::default(), Board::default());
    let mut commands = commands(&text).peekable();
    if let Some(Err(error)) = commands.peek().filter(|_| !text.contains('|')) {
        return Err(error.clone());
    }
    for command in commands {
        if command.as_ref().is_ok_and(|command| board.is_ended_by(command)) {
            std::mem::take(&mut board).finish(&heading, plies).map_or(Ok(()), &mut *sink)?;
        }
        let taken = command.and_then(|command| match &command.1 {
            b"vg" | b"rs" | b"pn" => {
                heading.take(command).map(|()| board.note_names(command, &heading))
            }
            _ => {
                board.take(command, &heading);
                Ok(())
            }
        });
        if let Err(error) = taken {
            board.spoil(error);
        }
    }
    board.finish(&heading, plies).map_or(Ok(()), sink)
}

fn commands(text: &str) -> impl Iterator<Item = Result<Command<'_>, Invalid>> {
    let mut line = 1;
    let mut fields = text.split('|').map(move |field| {
        let word = field.trim_start();
        let place = Place::Line(line + field[..field.len() - word.len()].matches('\n').count());
        line += field.matches('\n').count();
        (place, word.trim_end())
    });
    let mut in_comment = false;
    std::iter::from_fn(move || {
        loop {
            let (place, name) = fields.find(|(_, name)| !name.is_empty())?;
            match <[u8; 2]>::try_from(name.as_bytes()) {
                Ok(letters) if letters.iter().all(u8::is_ascii_alphabetic) => {
                    let letters = letters.map(|letter| letter.to_ascii_lowercase());
                    in_comment = matches!(&letters, b"nt" | b"at" | b"an");
                    return Some(Ok((
                        place,
                        letters,
                        fields.next().map_or("", |(_, value)| value),
                    )));
                }
                // Nothing escapes a bar in what people type.
                _ if in_comment => {}
                _ => {
                    let reason =
                        format!("not LIN: expected a command such as `md|`, not {}", quoted(name));
                    return Some(Err(Invalid::new(reason).at(place)));
                }
            }
        }
    })
}
