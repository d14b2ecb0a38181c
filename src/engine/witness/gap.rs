//! Where damage took a part of a file.

use crate::syntax::{Document, Fault, FaultKind, Place};

/// A place where a part of a file is gone.
pub struct Gap {
    /// From the root to the container that holds it: each step's key, if it has one, and index.
    pub(super) way: Vec<(Option<String>, usize)>,
    /// How many of that container's entries come before it.
    pub(super) position: usize,
    pub(super) extent: Extent,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    OneContainer,
    /// It may have taken the end of one entry and the start of another.
    Unknown,
    /// A crash wiped bytes, and what is read around them is not to be trusted.
    Wiped,
    /// A string lacks its closing quote, and may lack more.
    EndOfString,
    RestOfFile,
}

impl Gap {
    fn new(trail: &[Place], position: usize, extent: Extent) -> Self {
        let way = trail.iter().skip(1).map(|step| (step.key().map(Into::into), step.index())).collect();
        Self { way, position, extent }
    }

    pub fn all_in(broken: &Document) -> Vec<Self> {
        let is_open = |place: &Place| place.is_container() && place.is_cut_off();
        let open: Vec<Place> =
            std::iter::successors(broken.root().filter(is_open), |place| place.last_entry().filter(is_open)).collect();
        let inner = broken.faults().iter().filter(|fault| !fault.kind.is_cut());
        let mut gaps: Vec<Self> = inner.filter_map(|fault| Self::at(broken, fault)).collect();
        gaps.extend((!open.is_empty()).then(|| Self::new(&open, usize::MAX, Extent::RestOfFile)));
        gaps
    }

    fn at(broken: &Document, fault: &Fault) -> Option<Self> {
        let extent = match fault.kind {
            FaultKind::NulPadding => return None,
            FaultKind::TornRecord | FaultKind::CutRecord => Extent::OneContainer,
            FaultKind::NulHole => Extent::Wiped,
            _ if broken.slice(fault.span).contains("\0\0") => Extent::Wiped,
            FaultKind::Notice => Extent::Unknown,
            FaultKind::MissingQuote => Extent::EndOfString,
            kind => kind.is_gap().then_some(Extent::OneContainer)?,
        };
        let mut trail = broken.trail(fault.span.start);
        trail.retain(|place| place.is_container() && (place.count() > 0 || place.is_array()));
        if matches!(fault.kind, FaultKind::TornRecord | FaultKind::CutRecord) {
            trail.truncate(1);
        }
        let last = trail.last()?.entry_before(fault.span.start);
        let before = last.map_or(0, |last| last.index() + usize::from(last.span().start < fault.span.start));
        Some(Self::new(&trail, before, extent))
    }

    /// The end of the item that `trail` leads to and the start of the next, once they are parted.
    pub fn between_fused(trail: &[Place]) -> Vec<Self> {
        let mut second = Self::new(trail, 0, Extent::OneContainer);
        second.way.last_mut().into_iter().for_each(|(_, index)| *index += 1);
        vec![Self::new(trail, usize::MAX, Extent::OneContainer), second]
    }
}
