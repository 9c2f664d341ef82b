//! The project's `start`.

use chrono::{Days, NaiveDate};

use super::period::Span;
use crate::error::Result;
use crate::project::{Project, Start};
use crate::warehouse::{TableName, Warehouse};

/// Logs from before so long a silence are taken for a wrong clock, which must not cost thousands of empty days.
const LONGEST_SILENCE: Days = Days::new(366);

/// The first date that jobs are owed for, if the project names one.
pub fn start_date(project: &Project, warehouse: &Warehouse, date: NaiveDate) -> Result<Option<NaiveDate>> {
    let mut days = Vec::new();
    match project.start {
        None => return Ok(None),
        Some(Start::Date(start)) => return Ok(Some(start)),
        Some(Start::Logs) => {
            for name in project.logs.keys() {
                let table = warehouse.table(&TableName::parse(name)?)?;
                days.extend(
                    table.iter().flat_map(|table| table.commit.partitions.keys()).filter_map(|path| Span::of(path)),
                );
            }
        }
    }
    days.sort();
    let mut earlier = days.iter().rev().map(|span| span.0).filter(|day| *day <= date);
    let start = earlier.clone().reduce(|start, day| if day + LONGEST_SILENCE >= start { day } else { start });
    if let Some((start, stray)) = start.zip(earlier.find(|day| Some(*day) < start)) {
        log::warn!("jobs start on {start}: the logs of {stray} and before are over a year older; --from builds them");
    }
    Ok(start)
}
