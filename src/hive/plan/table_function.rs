//! Functions that turn one row into any number of rows.

use arrow::datatypes::DataType;
use datafusion::common::{Column, DFSchema, NullHandling, ScalarValue, UnnestOptions};
use datafusion::functions_nested::expr_fn::{array_length, map_keys, map_values, range};
use datafusion::logical_expr::builder::unnest_with_options;
use datafusion::logical_expr::{Expr, ExprSchemable, LogicalPlan, cast, lit};

use super::{Named, Planner, Relation, column, extend};
use crate::hive::expr;
use crate::hive::refusal::{Refusal, Result};
use crate::hive::syntax::ast::Name;

pub const TABLE_FUNCTIONS: [&str; 6] = ["explode", "posexplode", "inline", "stack", "json_tuple", "parse_url_tuple"];

/// Walks these list columns in step, a row for each position.
pub fn unnest(plan: LogicalPlan, lists: &[String], outer: bool) -> Result<LogicalPlan> {
    let empty = if outer { NullHandling::PreserveAndExpandEmpty } else { NullHandling::Drop };
    let lists = lists.iter().map(Column::new_unqualified).collect();
    Ok(unnest_with_options(plan, lists, UnnestOptions::new().with_null_handling(empty))?)
}

fn numbered(stem: &str, values: Vec<Expr>) -> Vec<(String, Expr)> {
    values.into_iter().enumerate().map(|(position, value)| (format!("{stem}{position}"), value)).collect()
}

impl Planner<'_> {
    /// Adds a table function's rows to the plan. The relation has the function's columns only.
    pub(super) fn generate(
        &mut self,
        mut plan: LogicalPlan,
        function: &str,
        args: Vec<Expr>,
        aliases: &[Name],
        outer: bool,
    ) -> Result<Relation> {
        let mut outputs = match function {
            "json_tuple" | "parse_url_tuple" => self.tuple(function, args, plan.schema())?,
            _ => {
                let lists = self.lists(function, args, plan.schema())?;
                let names: Vec<String> = lists.iter().map(|(name, _)| self.fresh(name)).collect();
                let added = lists.iter().zip(&names).map(|((_, list), name)| list.clone().alias(name));
                plan = unnest(extend(plan, added.collect())?, &names, outer)?;
                lists.into_iter().zip(&names).map(|((default, _), name)| (default, column(name))).collect()
            }
        };
        if let ("inline", [(_, row)]) = (function, outputs.as_slice())
            && let DataType::Struct(fields) = row.get_type(plan.schema())?
        {
            let field =
                |name: &String| Ok((name.clone(), self.call(".", vec![row.clone(), lit(name)], plan.schema())?));
            outputs = fields.iter().map(|member| field(member.name())).collect::<Result<_>>()?;
        }
        if !aliases.is_empty() && aliases.len() != outputs.len() {
            let (given, needed) = (aliases.len(), outputs.len());
            return Err(Refusal::new(format!("{function} gives {needed} columns here, but AS names {given}")));
        }
        let (mut columns, mut added) = (Vec::new(), Vec::new());
        for (position, (default, value)) in outputs.into_iter().enumerate() {
            let name = aliases.get(position).map_or(default, |alias| alias.text.clone());
            let unique = self.fresh(&name);
            columns.push(Named::new(name, column(&unique)));
            added.push(value.alias(unique));
        }
        Ok(Relation { plan: extend(plan, added)?, columns })
    }

    /// For each column of the function, its default name and the list of its values.
    fn lists(&self, function: &str, args: Vec<Expr>, schema: &DFSchema) -> Result<Vec<(String, Expr)>> {
        if function == "stack" {
            return self.stack(&args, schema);
        }
        if !TABLE_FUNCTIONS.contains(&function) {
            return Err(Refusal::new(format!("{function} is not a table function"))
                .hint(format!("the table functions are {}", TABLE_FUNCTIONS.join(", "))));
        }
        let Ok([value]) = <[Expr; 1]>::try_from(args) else {
            return Err(Refusal::new(format!("{function} takes one argument")));
        };
        let lists = match (function, value.get_type(schema)?) {
            ("explode", DataType::List(_)) => vec![("col", value)],
            ("explode", DataType::Map(..)) => vec![("key", map_keys(value.clone())), ("value", map_values(value))],
            ("posexplode", DataType::List(_)) => {
                let positions = range(lit(0i64), cast(array_length(value.clone()), DataType::Int64), lit(1i64));
                vec![("pos", cast(positions, DataType::new_list(DataType::Int32, true))), ("val", value)]
            }
            ("inline", DataType::List(row)) if matches!(row.data_type(), DataType::Struct(_)) => vec![("row", value)],
            (_, other) => {
                let wanted = match function {
                    "explode" => "an array or a map",
                    "inline" => "an array of structs",
                    _ => "an array",
                };
                return Err(Refusal::new(format!("{function} takes {wanted}, not {}", expr::type_name(&other))));
            }
        };
        Ok(lists.into_iter().map(|(name, list)| (name.to_owned(), list)).collect())
    }

    fn stack(&self, args: &[Expr], schema: &DFSchema) -> Result<Vec<(String, Expr)>> {
        let (rows, values) = match args {
            [Expr::Literal(ScalarValue::Int32(Some(rows @ 1..=10_000)), _), values @ ..] if !values.is_empty() => {
                (rows.unsigned_abs() as usize, values)
            }
            _ => return Err(Refusal::new("stack takes a constant number of rows, up to 10000, and then their values")),
        };
        let width = values.len().div_ceil(rows);
        let lists = (0..width).map(|offset| {
            let cell = |row| values.get(row * width + offset).cloned().unwrap_or(lit(ScalarValue::Null));
            let cells: Vec<Expr> = (0..rows).map(cell).collect();
            let mut types =
                cells.iter().map(|cell| cell.get_type(schema)).collect::<std::result::Result<Vec<_>, _>>()?;
            types.retain(|kind| !kind.is_null());
            if types.windows(2).any(|pair| pair[0] != pair[1]) {
                return Err(Refusal::new(format!("the values in column {} of stack differ in type", offset + 1)));
            }
            self.call("array", cells, schema)
        });
        Ok(numbered("col", lists.collect::<Result<_>>()?))
    }

    /// These give exactly one row, so they are plain columns.
    fn tuple(&self, function: &str, args: Vec<Expr>, schema: &DFSchema) -> Result<Vec<(String, Expr)>> {
        let all_text = args.iter().all(|arg| arg.get_type(schema).is_ok_and(|kind| kind == DataType::Utf8));
        let Some((source, parts)) = args.split_first().filter(|(_, parts)| all_text && !parts.is_empty()) else {
            return Err(Refusal::new(format!("{function} takes two or more strings")));
        };
        let values = parts.iter().map(|part| match (function, expr::constant(part)?) {
            (_, Some(ScalarValue::Utf8(Some(part)))) if function == "parse_url_tuple" => {
                let words = part.strip_prefix("QUERY:").map_or(vec![part.as_str()], |key| vec!["QUERY", key]);
                self.call(
                    "parse_url",
                    std::iter::once(source.clone()).chain(words.into_iter().map(lit)).collect(),
                    schema,
                )
            }
            ("json_tuple", Some(_)) => self.call("json field", vec![source.clone(), part.clone()], schema),
            _ => Err(Refusal::new(format!("the parts that {function} extracts must be constants"))),
        });
        Ok(numbered("c", values.collect::<Result<_>>()?))
    }
}
