//! Which parts of an old text survive in a new one.

use super::Span;

/// The stretches of text that a series of edits left alone.
#[derive(Clone, Debug)]
pub struct Changes {
    /// In text order. The last is endless, so that "the file ends here" can survive too.
    kept: Vec<Kept>,
}

#[derive(Clone, Copy, Debug)]
struct Kept {
    old: usize,
    new: usize,
    len: usize,
}

impl Default for Changes {
    fn default() -> Self {
        Self { kept: vec![Kept { old: 0, new: 0, len: usize::MAX / 2 }] }
    }
}

impl Changes {
    /// Records that `span` of the newest text was replaced by `inserted` bytes.
    pub fn record(&mut self, span: Span, inserted: usize) {
        let first = self.kept.partition_point(|kept| kept.new + kept.len <= span.start);
        for kept in self.kept.split_off(first) {
            if kept.new < span.start {
                self.kept.push(Kept { len: span.start - kept.new, ..kept });
            }
            let cut = span.end.saturating_sub(kept.new);
            if cut < kept.len {
                let new = kept.new + cut - span.len() + inserted;
                self.kept.push(Kept { old: kept.old + cut, new, len: kept.len - cut });
            }
        }
    }

    /// The one stretch that holds every change, in the old text and in the new. None if nothing changed.
    pub fn extent(&self) -> Option<(Span, Span)> {
        let (first, last) = (self.kept.first()?, self.kept.last()?);
        let start = if first.old == 0 && first.new == 0 { first.len } else { 0 };
        (start <= last.old).then(|| (Span::new(start, last.old), Span::new(start, last.new)))
    }

    /// Where the byte at `new` was in the old text, and how many bytes from there are unchanged.
    pub fn origin(&self, new: usize) -> Option<(usize, usize)> {
        let kept = self.kept.get(self.kept.partition_point(|kept| kept.new + kept.len <= new))?;
        let into = new.checked_sub(kept.new)?;
        Some((kept.old + into, kept.len - into))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_map_back_through_several_edits() {
        let mut changes = Changes::default();
        changes.record(Span::new(10, 12), 5);
        changes.record(Span::new(2, 4), 0);
        assert_eq!(changes.origin(0), Some((0, 2)));
        assert_eq!(changes.origin(2), Some((4, 6)));
        assert_eq!(changes.origin(9), None);
        assert_eq!(changes.origin(13).map(|(old, _)| old), Some(12));
    }
}
