//! Finding a column by the name that a person typed.

use unicode_normalization::UnicodeNormalization;

use crate::{Error, Result};

/// A name without what people vary freely: letter case, spacing, the encoding of accents, and the apostrophe that keeps a
/// spreadsheet from reading it as a formula.
pub(crate) fn fold(name: &str) -> String {
    let words = name.trim_start_matches('\'').split(|c: char| c.is_whitespace() || c == '_');
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
        .nfkc()
        .collect()
}

/// The position of `wanted`: by its exact name, or else by its folded one.
pub(crate) fn find(names: &[impl AsRef<str>], wanted: &str) -> Result<usize> {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    if let Some(exact) = names.iter().position(|&name| name == wanted) {
        return Ok(exact);
    }
    let folded = fold(wanted);
    let alike: Vec<usize> = (0..names.len()).filter(|&at| fold(names[at]) == folded).collect();
    match alike[..] {
        [only] => Ok(only),
        [] => Err(Error::Data(format!("there is no column {wanted:?}. {}", hint(&names, &folded)))),
        _ => {
            let choices = list(alike.iter().map(|&at| names[at]));
            Err(Error::Data(format!("{wanted:?} could be any of {choices}: give the exact name")))
        }
    }
}

fn hint(names: &[&str], folded: &str) -> String {
    let likeness = |name: &str| {
        let name = fold(name);
        let part = folded.len() > 1 && name.contains(folded);
        strsim::normalized_damerau_levenshtein(&name, folded).max(if part { 0.6 } else { 0.0 })
    };
    let mut near: Vec<_> = names.iter().map(|&name| (likeness(name), name)).collect();
    near.retain(|&(likeness, _)| likeness >= 0.5);
    near.sort_by(|left, right| right.0.total_cmp(&left.0));
    if near.is_empty() {
        format!("The columns are {}", list(names))
    } else {
        format!("Did you mean {}?", list(near.iter().take(3).map(|(_, name)| name)))
    }
}

/// `name`, with `prefix` before it as often as it takes to be none of `taken`.
pub(crate) fn unused(name: &str, prefix: &str, taken: &[&str]) -> String {
    let mut name = name.to_owned();
    while taken.contains(&name.as_str()) {
        name.insert_str(0, prefix);
    }
    name
}

/// Names in quotes, the first twenty of them.
pub(crate) fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(20).map(|name| quote(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A user's text for a message: quoted, with control characters escaped, and cut if long.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
