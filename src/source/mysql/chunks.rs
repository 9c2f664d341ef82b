//! Splits a read into conditions of similar size that together hold each row exactly once.

use super::{Clock, Field, Index, Kind, Session, SourceColumn, SourceTable, sql};
use crate::error::Result;

const FEWEST_ROWS: u64 = 20_000;
const MOST_ROWS: u64 = 250_000;
const MOST_BYTES: u64 = 256 << 20;
const CHUNKS_PER_WORKER: u64 = 4;

pub struct Split {
    pub conditions: Vec<String>,
    pub estimated_rows: u64,
    /// Whether a row stays in its chunk when it is updated, so that chunks may come from different snapshots.
    pub stable: bool,
}

pub struct Splitter<'a> {
    pub session: &'a mut Session,
    pub table: &'a SourceTable,
    pub clock: &'a Clock,
    pub workers: usize,
}

impl Splitter<'_> {
    /// Splits one pass over the whole table.
    pub fn scan(&mut self, condition: &str) -> Result<Split> {
        let table = self.table;
        let key = table.indexes.iter().map(|index| (index, self.usable(index))).find(|(_, key)| !key.is_empty());
        let mut conditions = vec![sql::TRUE.to_owned()];
        // Without a snapshot, only a single statement is consistent.
        if let Some((index, key)) = key.filter(|_| table.transactional) {
            let size = self.chunk_rows(table.estimated_rows);
            let bounds = match self.even_steps(index, size)? {
                Some(bounds) => bounds,
                None => self.walk(key, sql::TRUE, size)?,
            };
            conditions = ranges(key, &bounds);
        }
        Ok(Split {
            stable: conditions.len() == 1 || key.is_some_and(|(index, _)| index.identifies),
            conditions: conditions.iter().map(|range| sql::all([range, condition])).collect(),
            estimated_rows: table.estimated_rows,
        })
    }

    /// Splits a read that the index on `field` serves.
    pub fn lookup(&mut self, condition: &str, field: &Field) -> Result<Split> {
        // Newer MySQL prints plans as a tree unless told otherwise.
        let explain = "EXPLAIN /*!80000 FORMAT=TRADITIONAL */";
        let plan = self.session.first(&format!("{explain} SELECT 1 FROM {} WHERE {condition}", self.table.sql()))?;
        let estimated_rows = plan.and_then(|plan| plan.named("rows")?.parse().ok()).unwrap_or(0);
        let key = self.table.index_on(field).map(|index| self.usable(index)).unwrap_or_default();
        let size = self.chunk_rows(estimated_rows);
        let bounds = match key.get(..1) {
            _ if estimated_rows <= size * 2 || !self.table.transactional => Vec::new(),
            Some(key) if estimated_rows * 2 < self.table.estimated_rows => self.walk(key, condition, size)?,
            _ => return self.scan(condition),
        };
        let conditions = ranges(key.get(..1).unwrap_or_default(), &bounds);
        let conditions = conditions.iter().map(|range| sql::all([range, condition])).collect();
        Ok(Split { conditions, estimated_rows, stable: false })
    }

    fn chunk_rows(&self, estimated_rows: u64) -> u64 {
        let rows = (estimated_rows / (self.workers as u64 * CHUNKS_PER_WORKER)).clamp(FEWEST_ROWS, MOST_ROWS);
        rows.min(MOST_BYTES / self.table.row_bytes.max(1)).max(1)
    }

    /// The leading columns of an index that bounds can be written for. Only a lone column may be NULL.
    fn usable<'i>(&self, index: &'i Index) -> &'i [SourceColumn] {
        let has_literals = |column: &&SourceColumn| {
            literal(&column.field).is_some() && (column.field.kind != Kind::Timestamp || self.clock.session_is_steady())
        };
        let length = index.columns.iter().take(index.ordered).take_while(has_literals).count();
        let not_null = index.columns.iter().take(length).take_while(|column| !column.nullable).count();
        &index.columns[..not_null.max(length.min(1))]
    }

    /// A dense integer key splits by arithmetic, which spares the server a pass over its index.
    fn even_steps(&mut self, index: &Index, size: u64) -> Result<Option<Vec<Vec<String>>>> {
        let [SourceColumn { field: Field { sql: key, kind: Kind::Integer(_) }, .. }] = index.columns.as_slice() else {
            return Ok(None);
        };
        let row = self.session.first(&format!("SELECT MIN({key}), MAX({key}) FROM {}", self.table.sql()))?;
        let Some((low, high)) = row.and_then(|row| row.number::<i128>(0).zip(row.number::<i128>(1))) else {
            return Ok(None);
        };
        let span = high - low + 1;
        if !index.identifies || span > i128::from(size.max(self.table.estimated_rows.saturating_mul(3) / 2)) {
            return Ok(None);
        }
        let count = match span.cast_unsigned().div_ceil(size.into()) {
            1 => 1,
            several => several.next_multiple_of(self.workers as u128).cast_signed().min(span),
        };
        Ok(Some((1..count).map(|step| vec![(low + span * step / count - 1).to_string()]).collect()))
    }

    /// Asks the server for every `size`th key, so that bounds follow its collation and the rows' real spread.
    fn walk(&mut self, key: &[SourceColumn], condition: &str, size: u64) -> Result<Vec<Vec<String>>> {
        let names: Vec<&str> = key.iter().map(|column| column.field.sql.as_str()).collect();
        let literals: Vec<String> = key.iter().filter_map(|column| literal(&column.field)).collect();
        let mut bounds: Vec<Vec<String>> = Vec::new();
        loop {
            let start = match (bounds.last(), key) {
                (Some(bound), _) => compare(key, bound, ">", ">"),
                (None, [column]) if column.nullable => format!("{} IS NOT NULL", column.field.sql),
                (None, _) => sql::TRUE.to_owned(),
            };
            let row = self.session.first(&format!(
                "SELECT {} FROM {} WHERE {} ORDER BY {} LIMIT 1 OFFSET {}",
                literals.join(", "),
                self.table.sql(),
                sql::all([&start, condition]),
                names.join(", "),
                size - 1,
            ))?;
            match row.and_then(|row| (0..key.len()).map(|at| row.at(at)).collect::<Option<Vec<_>>>()) {
                Some(bound) if bounds.last() != Some(&bound) => bounds.push(bound),
                _ => return Ok(bounds),
            }
        }
    }
}

/// SQL that gives the field's value as a literal. Text stays in its own character set, byte for byte.
fn literal(field: &Field) -> Option<String> {
    let value = &field.sql;
    match &field.kind {
        Kind::Integer(_) | Kind::Decimal(..) => Some(format!("CAST({value} + 0 AS CHAR)")),
        Kind::Date | Kind::DateTime | Kind::Timestamp | Kind::Address => Some(format!("QUOTE(CAST({value} AS CHAR))")),
        Kind::Text(charset) => Some(format!("CONCAT('_{charset} X''', HEX({value}), '''')")),
        Kind::Binary => Some(format!("CONCAT('_binary X''', HEX({value}), '''')")),
        _ => None,
    }
}

/// Compares a key with a bound, column by column, in the form that the range optimiser understands.
fn compare(key: &[SourceColumn], bound: &[String], leading: &str, last: &str) -> String {
    let mut parts = key.iter().map(|column| &column.field.sql).zip(bound).rev();
    let innermost = parts.next().map(|(column, value)| format!("{column} {last} {value}")).unwrap_or_default();
    parts.fold(innermost, |rest, (column, value)| {
        format!("{column} {leading} {value} OR ({column} = {value} AND ({rest}))")
    })
}

/// The first and last ranges are open, so nothing depends on the bounds being the true extremes.
fn ranges(key: &[SourceColumn], bounds: &[Vec<String>]) -> Vec<String> {
    let range = |at: usize| {
        let after = at.checked_sub(1).map(|before| compare(key, &bounds[before], ">", ">"));
        sql::all(after.into_iter().chain(bounds.get(at).map(|bound| compare(key, bound, "<", "<="))))
    };
    let nulls = key.first().filter(|column| column.nullable && !bounds.is_empty());
    nulls
        .map(|column| format!("{} IS NULL", column.field.sql))
        .into_iter()
        .chain((0..=bounds.len()).map(range))
        .collect()
}
