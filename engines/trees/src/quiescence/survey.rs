//! Growing many trees on several threads, and the intervals of figures that are taken from them.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Sub;

use joust_core::study::trials;
use joust_core::{Generator, Invalid, Observer, OptionSpec, Point, Sample, ToolCall};
use serde_json::{Value, json};

use super::cases::Case;
use super::census::Census;
use super::tree::{Model, Tree};

const MIB: f64 = (1 << 20) as f64;

/// The pieces into which each case's trees are split, for the threads and for the jackknife.
const BATCHES: u64 = 100;

/// With fewer, batches that agree by chance would pass for a finding.
const LEAST_BATCHES: usize = 10;

const MAX_CASES: usize = 1000;

pub(super) fn options() -> Vec<OptionSpec> {
    vec![
        OptionSpec::integer("trees", 5000, 1..=100_000_000, "The trees for each case"),
        OptionSpec::integer("memory_mb", 1024, 1..=1 << 20, "The MiB that trees may take at once"),
        OptionSpec::seed(),
    ]
}

/// What is counted in trees.
pub(super) trait Tally: Clone + Send {
    fn merge(&mut self, other: &Self);
}

/// The counts in one case's trees.
pub(super) struct Survey<T> {
    pub(super) total: T,
    /// The total with each batch left out in turn.
    partial: Vec<T>,
}

pub(super) fn censuses(
    call: &ToolCall,
    observer: &dyn Observer,
    cases: &[Case],
) -> Result<Vec<Survey<Census>>, Invalid> {
    survey(call, observer, cases, Census::new, |census, model, tree, _| census.add(model, tree))
}

/// Counts in each case's trees. All cases have the same seeds.
pub(super) fn survey<T: Tally>(
    call: &ToolCall,
    observer: &dyn Observer,
    cases: &[Case],
    empty: fn(&Model) -> T,
    count: impl Fn(&mut T, &Model, &Tree, &mut Generator) + Sync,
) -> Result<Vec<Survey<T>>, Invalid> {
    let threads = call.threads.min(trees_at_once(call, cases)?);
    let (trees, seed) = (call.options.integer("trees") as u64, call.seed());
    let each = BATCHES.min(trees);
    let batches: Vec<(&Case, u64)> =
        cases.iter().flat_map(|case| (0..each).map(move |batch| (case, batch))).collect();
    let parts = trials("trees", &batches, threads, observer, |&(Case { model, .. }, batch)| {
        let mut tally = empty(model);
        for number in (batch..trees).step_by(BATCHES as usize) {
            let generator = &mut seed.numbered(number).generator();
            count(&mut tally, model, &model.grow(generator), generator);
        }
        tally
    });
    let gather = |(case, parts): (&Case, &[T])| {
        let without = |omitted: usize| {
            let mut sum = empty(&case.model);
            let kept = parts.iter().enumerate().filter(|&(index, _)| index != omitted);
            kept.for_each(|(_, part)| sum.merge(part));
            sum
        };
        Survey { total: without(parts.len()), partial: (0..parts.len()).map(without).collect() }
    };
    Ok(cases.iter().zip(parts.chunks(each as usize)).map(gather).collect())
}

fn trees_at_once(call: &ToolCall, cases: &[Case]) -> Result<usize, Invalid> {
    if cases.len() > MAX_CASES {
        return Err(Invalid::new(format!(
            "these lists make {} kinds of tree, and the limit is {MAX_CASES}",
            cases.len()
        )));
    }
    let needed = cases.iter().map(|case| case.model.bytes() / MIB).fold(0.0, f64::max);
    let allowed = call.options.integer("memory_mb") as f64;
    if needed <= allowed {
        return Ok((allowed / needed) as usize);
    }
    let needed =
        if needed < 1e9 { format!("{:.0}", needed.ceil()) } else { "over a billion".to_owned() };
    Err(Invalid::new(format!(
        "a tree is too big for memory: it needs {needed} MiB, and `memory_mb` allows {allowed}; \
         lower `depth` or `branching`"
    )))
}

impl<T> Survey<T> {
    pub(super) fn estimate(&self, figure: impl Fn(&T) -> Option<f64>) -> Estimate {
        Estimate {
            value: figure(&self.total),
            partial: self.partial.iter().map(figure).collect::<Option<_>>().unwrap_or_default(),
        }
    }
}

/// A figure with its jackknife interval, which allows for the roots of one tree being alike.
#[derive(Clone)]
pub(super) struct Estimate {
    /// `None` if the trees had no root to take it from.
    pub(super) value: Option<f64>,
    partial: Vec<f64>,
}

impl Estimate {
    /// Half its 95% interval.
    fn margin(&self) -> Option<f64> {
        let (value, others) = (self.value?, self.partial.len().checked_sub(1)? as f64);
        self.partial.iter().map(|it| others * (it - value)).collect::<Sample>().margin()
    }

    /// How it compares with zero, to which it is equal within its interval.
    pub(super) fn sign(&self) -> Ordering {
        match self.value.zip(self.margin()) {
            Some((value, margin))
                if value.abs() > margin && self.partial.len() >= LEAST_BATCHES =>
            {
                value.total_cmp(&0.0)
            }
            _ => Ordering::Equal,
        }
    }

    /// The words for a figure below zero, one that may be zero, and one above.
    pub(super) fn words<'a>(&self, words: [&'a str; 3]) -> &'a str {
        words[(self.sign() as isize + 1) as usize]
    }

    pub(super) fn cells(&self) -> [Value; 2] {
        [json!(self.value), json!(self.margin())]
    }

    pub(super) fn point(&self, x: f64) -> Option<Point> {
        let y = self.value?;
        Some(Point { x, y, interval: self.margin().map(|margin| [y - margin, y + margin]) })
    }

    /// The point of a share, whose interval stays within 0 and 1.
    pub(super) fn share_point(&self, x: f64) -> Option<Point> {
        let point = self.point(x)?;
        let interval = point.interval.map(|ends| ends.map(|end| end.clamp(0.0, 1.0)));
        Some(Point { interval, ..point })
    }
}

/// The batches are paired, since they share their seeds.
impl Sub for &Estimate {
    type Output = Estimate;

    fn sub(self, other: Self) -> Estimate {
        Estimate {
            value: self.value.zip(other.value).map(|(one, other)| one - other),
            partial: self.partial.iter().zip(&other.partial).map(|(a, b)| a - b).collect(),
        }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.value, self.margin()) {
            (Some(value), Some(margin)) => write!(f, "{value:+.3} ± {margin:.3}"),
            (Some(value), None) => write!(f, "{value:+.3}"),
            (None, _) => f.write_str("an unknown amount"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_jackknife_of_a_mean_is_students_interval() {
        let values = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4];
        let sum: f64 = values.iter().sum();
        let survey =
            Survey { total: sum / 10.0, partial: values.map(|it| (sum - it) / 9.0).into() };
        let mean = survey.estimate(|&mean| Some(mean));
        assert!(
            (mean.margin().unwrap() - Sample::from_iter(values).margin().unwrap()).abs() < 1e-9
        );
        assert_eq!((mean.to_string(), mean.sign()), ("+1.580 ± 0.880".into(), Ordering::Greater));
        assert_eq!(survey.estimate(|mean| Some(mean - 0.8)).sign(), Ordering::Equal);
        assert_eq!((&mean - &survey.estimate(|mean| Some(mean + 0.1))).sign(), Ordering::Less);
    }
}
