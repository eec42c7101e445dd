//! Figures and names as they stand in sentences and tables.

pub(crate) use crate::system::words::counted;

pub(crate) const MOST_NAMED: usize = 6;

pub(crate) fn percent(fraction: Option<f64>) -> String {
    fraction.map_or("-".to_owned(), |fraction| format!("{:.1}%", 100.0 * fraction))
}

/// A figure with so many decimals. One that rounds to zero has no minus sign.
pub(crate) fn rounded(figure: f64, decimals: usize) -> String {
    let text = format!("{figure:.decimals$}");
    if text.parse() == Ok(0.0) { text.replace('-', "") } else { text }
}

fn with_sign(figure: Option<f64>, decimals: usize) -> String {
    figure.map_or("-".to_owned(), |figure| {
        format!("+{}", rounded(figure, decimals)).replace("+-", "-")
    })
}

pub(crate) fn signed(figure: Option<f64>) -> String {
    with_sign(figure, 1)
}

pub(crate) fn hundredths(figure: Option<f64>) -> String {
    // Points may be of any size, and one that is not 0 keeps two digits that say so.
    let decimals = match figure.map(f64::abs) {
        Some(size) if (1e-9..0.005).contains(&size) => (1.0 - size.log10().floor()) as usize,
        _ => 2,
    };
    with_sign(figure, decimals)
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

/// A count that is only a forecast, rounded up to two digits.
pub(crate) fn forecast(count: u64) -> u64 {
    let unit = 10_u64.pow(count.max(10).ilog10() - 1);
    count.div_ceil(unit).saturating_mul(unit)
}

pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let names: Vec<S> = names.into_iter().collect();
    let shown: Vec<&str> = names.iter().take(MOST_NAMED).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

pub(crate) fn short_commit(commit: &str) -> &str {
    commit.get(..10).unwrap_or(commit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::terminal::cell;

    #[test]
    fn only_a_figure_that_does_not_round_to_zero_has_a_minus_sign() {
        assert_eq!([-0.0, -0.04, -0.06].map(Some).map(signed), ["+0.0", "+0.0", "-0.1"]);
        let margins = [-1e-12, -0.004, -0.04, 2.0].map(Some).map(hundredths);
        assert_eq!(margins, ["+0.00", "-0.0040", "-0.04", "+2.00"]);
        assert_eq!([rounded(-0.004, 2), cell(&(-0.0).into())], ["0.00", "0"]);
    }
}
