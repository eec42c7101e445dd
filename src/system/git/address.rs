//! The logins in addresses, which must reach no message, page or file.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// The part between `://` and `@`. A password may hold a `/` or an `@` that was never escaped, but
/// what follows a colon with digits and a `/` is a port and a path.
static LOGIN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"([A-Za-z]+)://([^\s"/]*|[^\s"/:@\[]*:\d*[^\s"/\d][^\s"]*?)@"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// Where a text has logins, each without its `@`. Over HTTP a name alone may be a token, whereas
/// the `git@` of SSH is no secret.
pub(super) fn logins(text: &str) -> impl Iterator<Item = Range<usize>> {
    LOGIN.captures_iter(text).filter_map(|found| {
        let is_secret = found[1].to_ascii_lowercase().starts_with("http") || found[2].contains(':');
        found.get(2).filter(|_| is_secret).map(|login| login.range())
    })
}

/// A text with the login taken out of each address.
pub(crate) fn without_logins(text: &str) -> String {
    let mut kept = text.to_owned();
    for login in logins(text).collect::<Vec<_>>().into_iter().rev() {
        kept.replace_range(login.start..=login.end, "");
    }
    kept
}

/// A text with stars for each login, in which all else keeps its place.
pub(crate) fn masked(text: &str) -> String {
    let mut kept = text.to_owned();
    for login in logins(text) {
        kept.replace_range(login.clone(), &"*".repeat(login.len()));
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_logins_are_taken_out() {
        for login in ["me:pw", "token", "me:p@w", "me:p/w", "me:1p/w", "me:p'w", "me:é", ":123"] {
            let text = format!("repo = 'https://{login}@host/e.git' # me@home");
            assert_eq!(without_logins(&text), "repo = 'https://host/e.git' # me@home");
            assert_eq!(masked(&text), text.replacen(login, &"*".repeat(login.len()), 1));
        }
        assert_eq!(without_logins("ssh://me:pw@host/e"), "ssh://host/e");
        for text in ["ssh://git@host/e", "git@host:e", "http://host:80/e@1", "file:///e.toml@main"]
        {
            assert_eq!(without_logins(text), text);
        }
    }
}
