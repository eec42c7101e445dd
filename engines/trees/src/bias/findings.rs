//! What the curves show, in sentences.

use super::Curve;
use super::experiments::Axis;

/// A sentence for each axis. Depth is the paper's main question, so it comes first.
pub(super) fn sentences(curves: &[Curve]) -> Vec<String> {
    let mut groups: Vec<&[Curve]> = curves.chunk_by(|a, b| a.0.axis == b.0.axis).collect();
    groups.sort_by_key(|curves| curves[0].0.axis != Axis::Depth);
    groups.into_iter().map(sentence).collect()
}

fn sentence(curves: &[Curve]) -> String {
    let (axis, models) = (curves[0].0.axis, &curves[0].0.models);
    let (first, last) = (models[0].0, models[models.len() - 1].0);
    // At depth 0 nothing has been backed up, so only the deepest point is of interest.
    let one_point = axis == Axis::Depth || first == last;
    let clause = |(sweep, tallies): &Curve| {
        let [before, after] = [0, tallies.len() - 1].map(|index| tallies[index].bias.mean());
        let figures = if one_point {
            format!("{after:+.2}")
        } else {
            format!("from {before:+.2} to {after:+.2}")
        };
        format!("{} {}", figures.replace("-0.00", "+0.00"), sweep.setting)
    };
    let clauses = curves.iter().map(clause).collect::<Vec<_>>().join("; ");
    let label = axis.label();
    if one_point {
        format!("When the {label} is {last}, the bias is {clauses}.")
    } else {
        format!("As the {label} goes from {first} to {last}, the bias goes {clauses}.")
    }
}
