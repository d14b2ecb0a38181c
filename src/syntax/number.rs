//! The value of a number as JSON or YAML's core schema spells it.

pub(super) fn to_f64(spelling: &str) -> Option<f64> {
    // Without their point, `.inf` and `.nan` are as Rust spells them.
    let named = || spelling.replacen('.', "", 1).parse().ok();
    spelling.parse().ok().or_else(|| Some(to_integer(spelling)? as f64)).or_else(named)
}

/// A number that JSON cannot hold becomes the largest one that it can.
pub(super) fn to_json(spelling: &str) -> serde_json::Value {
    let respelt = || serde_json::Number::from_f64(to_f64(spelling)?);
    let number = spelling.parse().ok().or_else(|| Some(to_integer(spelling)?.into())).or_else(respelt);
    number.map_or_else(|| f64::MAX.into(), serde_json::Value::Number)
}

fn to_integer(spelling: &str) -> Option<i64> {
    match spelling.split_at_checked(2) {
        Some(("0x", digits)) => i64::from_str_radix(digits, 16).ok(),
        Some(("0o", digits)) => i64::from_str_radix(digits, 8).ok(),
        _ => spelling.parse().ok(),
    }
}
