//! Durations as people write them.

use std::time::Duration;

const LONGEST_SECONDS: f64 = 1000.0 * 3600.0;

/// A number of units, each of so many seconds.
pub(crate) fn parse_scaled(number: &str, unit: f64) -> Option<Duration> {
    let seconds = number.trim().parse::<f64>().ok()? * unit;
    let fits = (0.0..=LONGEST_SECONDS).contains(&seconds);
    fits.then(|| Duration::from_micros((seconds * 1e6).round() as u64))
}

/// A number with its unit, such as `100ms`.
pub(crate) fn parse_duration(text: &str) -> Option<Duration> {
    let text = text.trim().to_ascii_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    // The number is read apart from its unit, since humantime refuses such forms as `.5` and `1e3`.
    let unit = humantime::parse_duration(&format!("1{}", &text[number.len()..])).ok()?;
    parse_scaled(number, unit.as_secs_f64())
}

/// A time as [`parse_duration`] reads it.
pub(crate) fn format_duration(time: Duration) -> String {
    format!("{}ms", time.as_secs_f64() * 1e3)
}

/// Seconds since 1970 as the date and the time in UTC: `2024-02-29` and `23:59:00`.
pub(crate) fn utc(seconds: i64) -> (String, String) {
    let moment = time::OffsetDateTime::from_unix_timestamp(seconds)
        .unwrap_or(time::OffsetDateTime::UNIX_EPOCH);
    let (hours, minutes, seconds) = moment.to_hms();
    (moment.date().to_string(), format!("{hours:02}:{minutes:02}:{seconds:02}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_needs_its_unit() {
        for text in ["1.5s", "1500MS", " 1.5 seconds ", ".025m", "0.025min", "+1.5e3ms", "1500.ms"]
        {
            assert_eq!(parse_duration(text), Some(Duration::from_millis(1500)), "{text}");
        }
        assert_eq!(parse_duration("2H"), Some(Duration::from_secs(7200)));
        for text in ["100", "0", "s", "", "-1s", "infs", "1001h", "1é"] {
            assert_eq!(parse_duration(text), None, "{text}");
        }
    }
}
