//! The ways in which the workflows write a time.

use jiff::Timestamp;
use jiff::fmt::temporal::Pieces;

/// The instant that `text` names, if it has a date, a time and an offset.
pub fn instant(text: &str) -> Option<Timestamp> {
    text.parse().ok()
}

/// `format: "iso-8601"`: a date, with or without a time and an offset.
pub(super) fn is_iso_8601(text: &str) -> bool {
    Pieces::parse(text).is_ok()
}

/// `format: "date-time-seconds"`: `YYYY-MM-DDThh:mm:ss`, then `Z` or `±hh:mm`, and a real date.
pub(super) fn is_whole_seconds(text: &str) -> bool {
    let shape: String = text.chars().take(26).map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    let zone = shape.strip_prefix("0000-00-00T00:00:00");
    matches!(zone, Some("Z" | "+00:00" | "-00:00"))
        && &text[17..19] != "60"
        && text.get(20..22) < Some("24")
        && instant(text).is_some()
}

/// The same time without its fraction of a second.
pub(super) fn without_fraction(text: &str) -> Option<String> {
    let (whole, rest) = text.split_once('.').filter(|_| instant(text).is_some())?;
    Some(format!("{whole}{}", rest.trim_start_matches(|c: char| c.is_ascii_digit())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_contract_time_is_exact_and_real() {
        assert!(is_whole_seconds("2024-02-29T23:59:59-05:30"));
        for wrong in [
            "2026-02-30T08:00:00Z",
            "2026-03-04T08:00:00.1Z",
            "2026-03-04 08:00:00Z",
            "2026-03-04T08:00:60Z",
            "2026-03-04T08:00:00",
        ] {
            assert!(!is_whole_seconds(wrong), "{wrong}");
        }
    }

    #[test]
    fn iso_8601_needs_no_time_or_zone() {
        assert!(["2026-03-04", "2026-03-04T08:00", "2026-03-04T08:00:00.123456+0100"].into_iter().all(is_iso_8601));
        assert!(!is_iso_8601("ISO-8601"));
    }
}
