//! Figures and names as they stand in sentences and tables.

pub(super) const MOST_NAMED: usize = 6;

pub(crate) fn percent(fraction: Option<f64>) -> String {
    fraction.map_or("-".to_owned(), |fraction| format!("{:.1}%", 100.0 * fraction))
}

pub(super) fn signed(figure: Option<f64>) -> String {
    figure.map_or("-".to_owned(), |figure| format!("{figure:+.1}").replace("-0.0", "+0.0"))
}

pub(crate) fn hundredths(figure: Option<f64>) -> String {
    figure.map_or("-".to_owned(), |figure| format!("{figure:+.2}"))
}

pub(crate) fn interval(
    low: Option<f64>,
    high: Option<f64>,
    show: fn(Option<f64>) -> String,
) -> String {
    match (low, high) {
        (None, None) => "-".to_owned(),
        (_, None) => format!("at least {}", show(low)),
        (None, _) => format!("at most {}", show(high)),
        _ => format!("{} to {}", show(low), show(high)),
    }
}

pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let names: Vec<S> = names.into_iter().collect();
    let shown: Vec<&str> = names.iter().take(MOST_NAMED).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A count with its noun, as in `1 pair` or `2 pairs`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn short_commit(commit: &str) -> &str {
    commit.get(..10).unwrap_or(commit)
}
