//! The fitted model `deep = a * shallow + b + error`, and its file.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use joust_core::text::{self, quoted};
use joust_core::{Invalid, Place};

use super::sigma::{FEATURES, SigmaModel};

/// Format 2 adds lines that begin with [`MODEL`]. A file without them is written as format 1.
const FORMATS: RangeInclusive<u32> = 1..=2;
const MODEL: &str = "sigma";
const MODEL_COLUMNS: &str = "sigma from to, and the mean and weight of each of 5 features";
const COLUMNS: &str = "from to deep shallow a b sigma r samples";

/// The most plies that a game can have left.
pub(super) const LONGEST: u32 = 64;

/// How much sigma grows with each ply beyond the deepest that was measured.
const GROWTH_PER_PLY: f32 = 0.02;

/// How well searches of one depth predict deeper ones, in one stage of the game.
/// Values are in steps of the result.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fit {
    /// The stage, as the plies left in the game or by [`stage`](super::OpenEnded::stage).
    pub(super) remaining: RangeInclusive<u32>,
    /// The depth of the search predicted, or `None` for the final result.
    pub(super) deep: Option<u32>,
    /// The depth of the search that predicts it.
    pub(super) shallow: u32,
    /// The slope.
    pub(super) a: f32,
    /// The intercept.
    pub(super) b: f32,
    /// The standard deviation of the error.
    pub(super) sigma: f32,
    /// The correlation of the two values.
    pub(super) r: f32,
    /// The positions measured.
    pub(super) samples: u32,
}

/// The fits for one evaluation. It reads from and prints as a text file with a fit on each line.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    pub(super) evaluation: String,
    pub(super) fits: Vec<Fit>,
    pub(super) sigma_models: Vec<SigmaModel>,
}

impl Calibration {
    /// The name of the evaluation that was measured. The fits hold for no other.
    pub(super) fn evaluation(&self) -> &str {
        &self.evaluation
    }

    /// Every fit.
    pub(super) fn fits(&self) -> &[Fit] {
        &self.fits
    }

    /// Drops the model of sigma by position, which leaves a file of format 1.
    #[must_use]
    pub fn by_stage_alone(self) -> Self {
        Self { sigma_models: Vec::new(), ..self }
    }

    /// The fits of one kind from the stage that is nearest to `remaining`.
    pub(super) fn stage(&self, remaining: u32, to_the_end: bool) -> Vec<&Fit> {
        let of_kind = || self.fits.iter().filter(move |fit| fit.deep.is_none() == to_the_end);
        let nearest = of_kind().map(|fit| fit.plies_from(remaining)).min();
        of_kind().filter(|fit| Some(fit.plies_from(remaining)) == nearest).collect()
    }
}

impl Fit {
    fn plies_from(&self, remaining: u32) -> u32 {
        remaining.abs_diff(remaining.clamp(*self.remaining.start(), *self.remaining.end()))
    }

    /// The fit for a pair of depths: the measured one, or else the nearest with a wider sigma.
    pub(super) fn choose(stage: &[&Self], remaining: u32, deep: u32, shallow: u32) -> Option<Self> {
        let reach = |fit: &Self| fit.deep.unwrap_or(remaining.min(*fit.remaining.end()));
        // Who moves last biases a search, so a depth of the same parity is the better stand-in.
        let distance = |fit: &Self| {
            (fit.deep.is_some() && reach(fit) % 2 != deep % 2, reach(fit).abs_diff(deep))
        };
        let nearest =
            *stage.iter().filter(|fit| fit.shallow == shallow).min_by_key(|fit| distance(fit))?;
        let growth = 1.0 + GROWTH_PER_PLY * deep.saturating_sub(reach(nearest)) as f32;
        Some(Self { sigma: nearest.sigma * growth, ..nearest.clone() })
    }
}

impl fmt::Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format = if self.sigma_models.is_empty() { FORMATS.start() } else { FORMATS.end() };
        writeln!(f, "joust-calibration {format}\nevaluation {}\n# {COLUMNS}", self.evaluation)?;
        for Fit { remaining, deep, shallow, a, b, sigma, r, samples } in &self.fits {
            let (from, to) = (remaining.start(), remaining.end());
            let deep = deep.map_or("end".to_owned(), |deep| deep.to_string());
            writeln!(f, "{from} {to} {deep} {shallow} {a:.3} {b:.3} {sigma:.3} {r:.3} {samples}")?;
        }
        if !self.sigma_models.is_empty() {
            writeln!(f, "# {MODEL_COLUMNS}")?;
        }
        for SigmaModel { remaining, means, weights } in &self.sigma_models {
            write!(f, "{MODEL} {} {}", remaining.start(), remaining.end())?;
            for (mean, weight) in means.iter().zip(weights) {
                write!(f, " {mean:.3} {weight:.4}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl FromStr for Calibration {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let mut lines = text::lines(text)
            .map(|(place, line)| (place, line.split_once('#').map_or(line, |(kept, _)| kept)))
            .filter(|(_, line)| !line.is_empty());
        let mut header = |key: &str| {
            let (place, line) = lines.next().unwrap_or((Place::Line(1), ""));
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [found, value] if found == key => Ok((place, value)),
                _ => Err(Invalid::new(format!(
                    "not a calibration: expected `{key}` and a value, but found {}",
                    quoted(line)
                ))
                .at(place)),
            }
        };
        let (place, format) = header("joust-calibration")?;
        if !format.parse().is_ok_and(|format| FORMATS.contains(&format)) {
            let (format, newest) = (quoted(format), FORMATS.end());
            let reason =
                format!("the calibration has format {format}; this joust reads up to {newest}");
            return Err(Invalid::new(reason).at(place));
        }
        let (place, evaluation) = header("evaluation")?;
        let (mut fits, mut sigma_models) = (Vec::new(), Vec::new());
        for (place, line) in lines {
            if line.split_whitespace().next() == Some(MODEL) {
                sigma_models.push(parse_model(line).map_err(|error| error.at(place))?);
            } else {
                fits.push(parse_fit(line).map_err(|error| error.at(place))?);
            }
        }
        if fits.is_empty() {
            return Err(Invalid::new("the calibration has no fits").at(place));
        }
        Ok(Self { evaluation: evaluation.to_owned(), fits, sigma_models })
    }
}

fn parse_fit(line: &str) -> Result<Fit, Invalid> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let [from, to, deep, shallow, a, b, sigma, r, samples] = words[..] else {
        return Err(Invalid::new(format!("expected `{COLUMNS}`, but found {}", quoted(line))));
    };
    let from = number("from", from, 0..=LONGEST)?;
    let deep = (deep != "end").then(|| number("deep", deep, 1..=LONGEST)).transpose()?;
    Ok(Fit {
        remaining: from..=number("to", to, from..=LONGEST)?,
        deep,
        shallow: number("shallow", shallow, 0..=deep.unwrap_or(LONGEST) - 1)?,
        a: number("a", a, SLOPES)?,
        b: number("b", b, -30_000.0..=30_000.0)?,
        sigma: number("sigma", sigma, SIGMAS)?,
        r: number("r", r, -1.0..=1.0)?,
        samples: number("samples", samples, 0..=u32::MAX)?,
    })
}

fn parse_model(line: &str) -> Result<SigmaModel, Invalid> {
    let words: Vec<&str> = line.split_whitespace().collect();
    if words.len() != 3 + 2 * FEATURES {
        return Err(Invalid::new(format!(
            "expected `{MODEL_COLUMNS}`, but found {}",
            quoted(line)
        )));
    }
    let from = number("from", words[1], 0..=LONGEST)?;
    let remaining = from..=number("to", words[2], from..=LONGEST)?;
    let (mut means, mut weights) = ([0.0; FEATURES], [0.0; FEATURES]);
    for (at, pair) in words[3..].chunks(2).enumerate() {
        means[at] = number("mean", pair[0], -1e6..=1e6)?;
        weights[at] = number("weight", pair[1], -1e6..=1e6)?;
    }
    Ok(SigmaModel { remaining, means, weights })
}

/// A slope outside this range means that the shallow search predicts nothing.
pub(super) const SLOPES: RangeInclusive<f32> = 0.1..=10.0;
pub(super) const SIGMAS: RangeInclusive<f32> = 0.001..=30_000.0;

fn number<T>(name: &str, word: &str, range: RangeInclusive<T>) -> Result<T, Invalid>
where
    T: FromStr + PartialOrd + fmt::Display,
{
    word.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        let (low, high) = (range.start(), range.end());
        Invalid::new(format!("`{name}` must be from {low} to {high}, not {}", quoted(word)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "joust-calibration 1\nevaluation abc\n# from to deep shallow a b sigma r samples\n\
        20 29 7 4 1.010 0.500 1.000 0.990 200\n20 29 8 4 1.020 0.100 2.000 0.980 200\n\
        10 11 end 2 1.000 0.000 1.500 0.970 100\n";

    #[test]
    fn a_file_reads_back_as_written() {
        assert_eq!(FILE.parse::<Calibration>().unwrap().to_string(), FILE);
        let model = format!("# {MODEL_COLUMNS}\nsigma 9 16{}\n", " 1.500 -0.0250".repeat(5));
        let file = FILE.replace("calibration 1", "calibration 2") + &model;
        assert_eq!(file.parse::<Calibration>().unwrap().to_string(), file);
    }

    #[test]
    fn a_damaged_file_is_refused_with_its_line() {
        for (from, to, expected) in [
            ("calibration 1", "calibration 3", "line 1: the calibration has format `3`"),
            ("10 11 end", "sigma 10 11", "line 6: expected `sigma from to"),
            ("100\n", "100\nsigma 1 8 0 0 0 0 0 inf 0 0 0 0", "line 7: `weight` must be from"),
            ("evaluation abc", "", "line 4: not a calibration: expected `evaluation`"),
            ("2.000", "NaN", "line 5: `sigma` must be from 0.001"),
            ("8 4", "8 8", "line 5: `shallow` must be from 0 to 7"),
            ("10 11", "11 10", "line 6: `to` must be from 11"),
            (" 100\n", "", "line 6: expected `from to"),
        ] {
            let error = FILE.replace(from, to).parse::<Calibration>().unwrap_err().to_string();
            assert!(error.starts_with(expected), "{error}");
        }
    }

    #[test]
    fn an_unmeasured_depth_widens_the_nearest_fit_of_its_parity() {
        let calibration: Calibration = FILE.parse().unwrap();
        let fit = |deep| Fit::choose(&calibration.stage(40, false), 40, deep, 4).unwrap();
        assert_eq!((fit(8).b, fit(8).sigma), (0.1, 2.0));
        assert_eq!(fit(17).b, 0.5);
        assert!((fit(17).sigma - 1.2).abs() < 1e-6);
    }
}
