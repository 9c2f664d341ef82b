//! Partitions that no job can rebuild, and whether those that a run read are still there.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::period::Span;

/// The days on which a run found partitions that no job wrote, and how many partitions those days had.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Found {
    days: Vec<Span>,
    partitions: usize,
}

impl Found {
    pub fn is_empty(&self) -> bool {
        self.days.is_empty()
    }
}

/// A table's dated partitions.
#[derive(Debug, Default)]
pub struct Sources {
    /// Each with whether it came from outside the jobs.
    partitions: Vec<(Span, bool)>,
    /// The first day that is left, if the table has `retain`.
    kept_from: Option<NaiveDate>,
}

fn touches(days: &[Span], span: Span) -> bool {
    days.iter().any(|days| days.overlaps(span))
}

impl Sources {
    pub fn new(partitions: Vec<(Span, bool)>, expires: bool) -> Self {
        let kept_from = partitions.iter().map(|(span, _)| span.0).min().filter(|_| expires);
        Self { partitions, kept_from }
    }

    fn during<'a>(&'a self, days: &'a [Span]) -> impl Iterator<Item = &'a (Span, bool)> {
        self.partitions.iter().filter(|(span, _)| touches(days, *span))
    }

    pub fn find(&self, asked: &[Span], date: NaiveDate) -> Found {
        let outside = self.during(asked).filter(|(span, is_outside)| *is_outside && span.0 <= date);
        let days = Span::merged(outside.map(|(span, _)| *span));
        Found { partitions: self.during(&days).count(), days }
    }

    /// Whether any of it has expired or been dropped.
    pub fn lacks(&self, found: &Found) -> bool {
        let left = Span::merged(self.during(&found.days).map(|(span, _)| *span));
        let is_left = |days: &Span| left.iter().any(|left| left.contains(days.0) && left.contains(days.1));
        self.during(&found.days).count() < found.partitions || !found.days.iter().all(is_left)
    }

    /// The first of its days that is asked for and has expired.
    pub fn expired(&self, found: &Found, asked: &[Span]) -> Option<NaiveDate> {
        let kept_from = self.kept_from?;
        let mut gone = found.days.iter().flat_map(|days| days.days()).take_while(|day| *day < kept_from);
        gone.find(|day| touches(asked, Span::day(*day)))
    }
}
