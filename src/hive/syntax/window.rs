//! What follows OVER.

use super::ast::{Bound, Frame, SortKey, Window};
use super::cursor::Parser;
use crate::hive::refusal::{Refusal, Result};

impl Parser<'_> {
    pub fn window(&mut self) -> Result<Window> {
        if !self.eat("(") {
            return Ok(Window { base: Some(self.name()?), ..Window::default() });
        }
        let mut window = Window::default();
        let is_frame = self.is(0, "rows") || self.is(0, "range");
        if self.is_name(0) && !self.is(1, "by") && !is_frame {
            window.base = Some(self.name()?);
        }
        if self.eat("cluster by") {
            window.partition_by = self.keys()?;
            window.order_by = window.partition_by.iter().cloned().map(SortKey::ascending).collect();
        }
        if self.eat_any(&["partition by", "distribute by"]).is_some() {
            window.partition_by = self.keys()?;
        }
        if self.eat_any(&["order by", "sort by"]).is_some() {
            window.order_by = self.list(Self::sort_key)?;
        }
        window.frame = self.frame()?;
        self.expect(")")?;
        Ok(window)
    }

    fn frame(&mut self) -> Result<Option<Frame>> {
        let at = self.at();
        let Some(units) = self.eat_any(&["rows", "range"]) else { return Ok(None) };
        let between = self.eat("between");
        let start = self.bound()?;
        let end = if between { self.expect("and").and_then(|()| self.bound())? } else { Bound::CurrentRow };
        let place = |bound| match bound {
            Bound::Preceding(distance) => distance.map_or(i64::MIN, |distance| -i64::from(distance)),
            Bound::CurrentRow => 0,
            Bound::Following(distance) => distance.map_or(i64::MAX, i64::from),
        };
        if place(start) > place(end) || start == Bound::Following(None) || end == Bound::Preceding(None) {
            return Err(Refusal::at(at, "this window frame starts after it ends"));
        }
        Ok(Some(Frame { at, rows: units == "rows", start, end }))
    }

    fn bound(&mut self) -> Result<Bound> {
        if self.eat("current row") {
            return Ok(Bound::CurrentRow);
        }
        let distance = if self.eat("unbounded") { None } else { Some(self.count()?) };
        match self.eat_any(&["preceding", "following"]) {
            Some("preceding") => Ok(Bound::Preceding(distance)),
            Some(_) => Ok(Bound::Following(distance)),
            None => Err(self.expected("PRECEDING or FOLLOWING")),
        }
    }
}
