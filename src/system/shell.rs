//! Command lines that another program will hand to a shell, or merely split at spaces.

/// The words as one line, which a shell takes apart into just these words and never expands.
///
/// A word that needs no quoting gets none. The others get backslashes and not quotation marks,
/// since only those also hold where a script has put the whole line between double quotes.
pub(crate) fn command_line(words: &[String]) -> String {
    let mut line = String::new();
    for word in words {
        if !line.is_empty() {
            line.push(' ');
        }
        if word.is_empty() {
            line.push_str("''");
        }
        for c in word.chars() {
            match c {
                // After a backslash it would vanish.
                '\n' => line.push_str("'\n'"),
                _ if c.is_ascii_alphanumeric() || !c.is_ascii() || "%+,-./:=@_".contains(c) => {
                    line.push(c);
                }
                _ => line.extend(['\\', c]),
            }
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn shells_give_back_every_word() {
        let mut words = Vec::from_iter((1..=127_u8).map(|byte| char::from(byte).to_string()));
        words.push(words.concat());
        let odd =
            ["", "$(echo run)", "`echo run`", "{a,b}", "~", "a\\", "é ü\u{a0}", "\\\n", "$HOME"];
        words.extend(odd.map(str::to_owned));
        for shell in ["sh", "bash"] {
            let script = format!(r"printf '%s\0' {}", command_line(&words));
            let printed = Command::new(shell).args(["-c", &script]).output().unwrap().stdout;
            let printed = String::from_utf8(printed).unwrap();
            assert_eq!(Vec::from_iter(printed.split_terminator('\0')), words, "{shell}");
        }
    }

    #[test]
    fn what_needs_no_quoting_gets_none() {
        let line = "./bots/é_1.exe --c=-0.5 a,b:c@d 5% +x";
        assert_eq!(command_line(&Vec::from_iter(line.split(' ').map(str::to_owned))), line);
    }
}
