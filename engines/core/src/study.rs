//! What studies share: lists of parameter values, and trials on several threads.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::text::quoted;
use crate::{Invalid, Observer, Options};

const LONGEST_LIST: usize = 1000;

/// A text option as ascending, distinct numbers. It lists numbers and ranges: `1,3`, `0..32:2`.
pub fn numbers(
    options: &Options,
    name: &str,
    allowed: RangeInclusive<f64>,
) -> Result<Vec<f64>, Invalid> {
    let refuse = |rule: String, item: &str| {
        Invalid::new(format!("`{name}` must be {rule}, not {}", quoted(item)))
    };
    let mut values = Vec::new();
    for item in options.text(name).split(',').map(str::trim) {
        let Some([first, last, step]) = range(item) else {
            return Err(refuse("a list of numbers or ranges, like 1,3 or 0..8:2".to_owned(), item));
        };
        if !allowed.contains(&first) || !allowed.contains(&last) {
            return Err(refuse(format!("from {} to {}", allowed.start(), allowed.end()), item));
        }
        // The slack keeps 0.3 in 0..0.3:0.1, and the rounding makes it print as 0.3.
        let steps = ((last - first) / step + 1e-9) as usize;
        if steps >= LONGEST_LIST - values.len() {
            return Err(refuse(format!("at most {LONGEST_LIST} values"), item));
        }
        values.push(first);
        values.extend((1..=steps).map(|n| ((first + n as f64 * step) * 1e9).round() / 1e9));
    }
    values.sort_by(f64::total_cmp);
    values.dedup();
    Ok(values)
}

/// [`numbers`] that must be whole.
pub fn whole_numbers(
    options: &Options,
    name: &str,
    allowed: RangeInclusive<u32>,
) -> Result<Vec<u32>, Invalid> {
    let whole = |value: f64| match value.fract() {
        0.0 => Ok(value as u32),
        _ => Err(Invalid::new(format!("`{name}` must be whole numbers, not `{value}`"))),
    };
    let allowed = f64::from(*allowed.start())..=f64::from(*allowed.end());
    numbers(options, name, allowed)?.into_iter().map(whole).collect()
}

/// The first value, the last and the step.
fn range(item: &str) -> Option<[f64; 3]> {
    let number = |text: &str| text.trim().parse().ok().filter(|it: &f64| it.is_finite());
    let (first, rest) = item.split_once("..").unwrap_or((item, item));
    let (last, step) = rest.split_once(':').unwrap_or((rest, "1"));
    Some([number(first)?, number(last)?, number(step)?])
        .filter(|&[first, last, step]| first <= last && step > 0.0)
}

/// Runs a trial for each item and reports progress. The results keep the items' order.
pub fn trials<I: Sync, T: Send>(
    task: &str,
    items: &[I],
    threads: usize,
    observer: &dyn Observer,
    trial: impl Fn(&I) -> T + Sync,
) -> Vec<T> {
    let done = AtomicU64::new(0);
    let run = |item| {
        let result = trial(item);
        observer.progress(task, done.fetch_add(1, Ordering::Relaxed) + 1, items.len() as u64);
        result
    };
    match ThreadPoolBuilder::new().num_threads(threads.min(items.len()).max(1)).build() {
        // Trials differ widely in length, so threads take them one at a time.
        Ok(pool) => pool.install(|| items.par_iter().with_max_len(1).map(run).collect()),
        // The results do not depend on the threads.
        Err(_) => items.iter().map(run).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::conformance::garble;
    use crate::{Seed, Value};

    fn list(text: &str) -> Result<Vec<f64>, String> {
        let options = Options::from_iter([("x", Value::Text(text.to_owned()))]);
        numbers(&options, "x", 0.0..=100.0).map_err(|error| error.reason)
    }

    #[test]
    fn lists_hold_numbers_and_ranges() {
        assert_eq!(list("5, 0..0.3:0.1,4..5").unwrap(), [0.0, 0.1, 0.2, 0.3, 4.0, 5.0]);
        assert_eq!(list("1,-1").unwrap_err(), "`x` must be from 0 to 100, not `-1`");
        assert!(list("0..9:1e-300").unwrap_err().contains("at most 1000"));
        for text in ["", "1,", "nan", "3..1", "1..3:0", "1:2"] {
            assert!(list(text).unwrap_err().contains("a list of numbers"), "{text}");
        }
    }

    #[test]
    fn a_garbled_list_is_refused_or_in_range() {
        let mut generator = Seed(1).generator();
        for _ in 0..2000 {
            let text = garble(b"0.25,1..32:2,1e1", &mut generator);
            let values = list(&String::from_utf8_lossy(&text)).unwrap_or_default();
            assert!(values.iter().all(|value| (0.0..=100.0).contains(value)));
        }
    }

    #[test]
    fn trials_keep_their_order_on_any_number_of_threads() {
        let items: Vec<u32> = (0..500).collect();
        for threads in [0, 1, 7] {
            assert_eq!(trials("copy", &items, threads, &(), |&item| item), items);
        }
    }
}
