//! Noticing a number, such as −9999, that stands for a missing reading.

use crate::{Error, Result, Series, names};

/// A column's least or greatest value, where it stands apart from the rest.
struct Outlier<'a> {
    column: &'a str,
    value: f64,
    count: usize,
    /// To the nearest other value, in standard deviations of the others.
    gap: f64,
}

/// Refuses a value that is repeated far outside the readings of several columns, or of just one
/// if it is all nines.
pub(super) fn check(columns: &[Series], genuine: &[f64]) -> Result<()> {
    let mut outliers: Vec<Outlier> = columns.iter().flat_map(outliers).collect();
    outliers.retain(|outlier| !genuine.contains(&outlier.value));
    outliers.sort_by(|left, right| left.value.total_cmp(&right.value));
    for same in outliers.chunk_by(|left, right| left.value == right.value) {
        let value = same[0].value;
        let far = same.iter().filter(|outlier| outlier.gap > 3.0).count();
        let count: usize = same.iter().map(|outlier| outlier.count).sum();
        let all_nines =
            value.abs() >= 99.0 && value.abs().to_string().chars().all(|c| matches!(c, '9' | '.'));
        // Many true readings rest at 0, so it must be far from all the others.
        let several =
            same.len() >= 2 && far > usize::from(value == 0.0) && (count >= 3 || value < 0.0);
        if several || (all_nines && far > 0 && (count >= 2 || value < 0.0)) {
            let columns = names::list(same.iter().map(|outlier| outlier.column));
            return Err(Error::Data(format!(
                "{value} stands {count} times far outside the readings of {columns}. \
                 If it marks a missing reading, give --missing {value}; if it is a true one, --genuine {value}"
            )));
        }
    }
    Ok(())
}

fn outliers(column: &Series) -> Vec<Outlier<'_>> {
    // Comparisons pass over the NaNs that stand for gaps.
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for &value in &column.values {
        (low, high) =
            (if value < low { value } else { low }, if value > high { value } else { high });
    }
    let (mut lows, mut highs, mut inner) = (0, 0, 0.0);
    let (mut least, mut most, mut sum, mut squares) = (high, low, 0.0, 0.0);
    let origin =
        column.values.iter().find(|&&value| low < value && value < high).copied().unwrap_or(low);
    for &value in &column.values {
        (lows, highs) = (lows + usize::from(value == low), highs + usize::from(value == high));
        if low < value && value < high {
            (least, most) = (
                if value < least { value } else { least },
                if value > most { value } else { most },
            );
            (inner, sum, squares) =
                (inner + 1.0, sum + (value - origin), squares + (value - origin).powi(2));
        }
    }
    // A column of a few settings has no "far outside".
    if inner < 5.0 || least == most {
        return Vec::new();
    }
    let spread = (squares / inner - (sum / inner).powi(2)).sqrt();
    let ends = [(low, lows, least - low), (high, highs, high - most)];
    let outlier = |(value, count, gap): (f64, usize, f64)| Outlier {
        column: &column.name,
        value,
        count,
        gap: gap / spread,
    };
    ends.into_iter().map(outlier).filter(|outlier| outlier.gap > 1.0).collect()
}
