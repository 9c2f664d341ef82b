//! How a built-in function declares its names and parameters.

use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::DataType::{self, *};
use datafusion::common::{Result, ScalarValue, plan_datafusion_err, plan_err};
use datafusion::logical_expr::{Expr, ScalarUDF};

use super::Context;
use super::batch::Batch;
use super::kernel::kernel;
use super::types::{self, TIMESTAMP, type_name};
use super::value::Value;

pub struct Function {
    /// Separated by commas.
    names: &'static str,
    params: &'static [Param],
    required: usize,
    last_repeats: bool,
    pub build: fn(&Call) -> Result<Value>,
}

/// What a parameter accepts besides NULL, and what the function then receives.
#[derive(Clone, Copy)]
pub enum Param {
    /// Anything, as it is.
    Any,
    /// Anything but an array, map or struct, as it is.
    Scalar,
    Bool,
    /// A string.
    Str,
    /// A string, number or date, as a string.
    Text,
    /// Any scalar, as a string.
    Shown,
    /// A string or binary, as binary.
    Bytes,
    /// An integer of up to 32 bits, as an int.
    Int,
    /// An integer, as a bigint.
    Long,
    /// A number or string, as a double.
    Double,
    /// A number as it is, or a string as a double.
    Number,
    /// A string, date or timestamp, as it is.
    Dated,
    /// A string, date or timestamp, as a timestamp.
    Time,
}

pub const fn function(names: &'static str, params: &'static [Param], build: fn(&Call) -> Result<Value>) -> Function {
    Function { names, params, required: params.len(), last_repeats: false, build }
}

impl Function {
    /// The parameters after the first `required` may be left out.
    pub const fn requiring(mut self, required: usize) -> Self {
        self.required = required;
        self
    }

    pub const fn repeating(mut self) -> Self {
        self.last_repeats = true;
        self
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.names.split(',')
    }

    /// Checks the arguments, and converts them as the parameters say.
    pub fn accept(&self, name: &str, args: Vec<Value>) -> Result<Vec<Value>> {
        let (least, most, given) = (self.required, self.params.len(), args.len());
        if given < least || (given > most && !self.last_repeats) {
            let wanted = match (self.last_repeats, least == most) {
                (true, _) => format!("at least {least}"),
                (false, true) => least.to_string(),
                (false, false) => format!("{least} to {most}"),
            };
            return plan_err!("{name} takes {wanted} argument(s), not {given}");
        }
        let params = self.params.iter().chain(self.params.last().into_iter().cycle());
        let args = args.into_iter().zip(params).zip(1..);
        args.map(|((arg, param), n)| match param.converts(&arg.ty) {
            Ok(Float64) if !matches!(name, "pow" | "power") => arg.cast_explicitly(&Float64),
            Ok(ty) => arg.cast(&ty),
            Err(wanted) => {
                plan_err!("argument {n} of {name} must be {wanted}, not {}; convert it with CAST", type_name(&arg.ty))
            }
        })
        .collect()
    }
}

impl Param {
    fn converts(self, ty: &DataType) -> Result<DataType, &'static str> {
        let (text, number, dated) = (*ty == Utf8, ty.is_numeric(), types::is_dated(ty));
        let (accepted, to, wanted) = match self {
            Self::Any => (true, ty.clone(), ""),
            Self::Scalar => (!ty.is_nested(), ty.clone(), "a single value"),
            Self::Bool => (*ty == Boolean, Boolean, "a boolean"),
            Self::Str => (text, Utf8, "a string"),
            Self::Text => (text || number || dated, Utf8, "a string"),
            Self::Shown => (!ty.is_nested(), Utf8, "a string"),
            Self::Bytes => (text || *ty == Binary, Binary, "a string or binary"),
            Self::Int => (matches!(ty, Int8 | Int16 | Int32), Int32, "an int"),
            Self::Long => (ty.is_integer(), Int64, "an integer"),
            Self::Number if number => (true, ty.clone(), ""),
            Self::Double | Self::Number => (number || text, Float64, "a number"),
            Self::Dated if dated => (true, ty.clone(), ""),
            Self::Dated => (text, Utf8, "a string, date or timestamp"),
            Self::Time => (text || dated, TIMESTAMP, "a string, date or timestamp"),
        };
        (accepted || *ty == Null).then_some(to).ok_or(wanted)
    }
}

/// A call whose arguments fit the function's parameters.
pub struct Call<'a> {
    pub name: &'a str,
    pub args: Vec<Value>,
    pub distinct: bool,
    pub over: bool,
    pub context: &'a Context,
}

impl Call<'_> {
    pub fn arg(&self, n: usize) -> Result<Value> {
        let missing = || plan_datafusion_err!("{} needs more arguments", self.name);
        self.args.get(n).cloned().ok_or_else(missing)
    }

    pub fn arg_or(&self, n: usize, default: impl Into<ScalarValue>) -> Value {
        let given = self.args.get(n).cloned();
        given.unwrap_or_else(|| Value::literal(default))
    }

    /// An integer argument that must be the same on every row.
    pub fn constant_integer(&self, n: usize, default: i64) -> Result<i64> {
        match self.arg_or(n, default).constant_integer()? {
            Some(value) => Ok(value),
            None => plan_err!("argument {} of {} must be a constant integer", n + 1, self.name),
        }
    }

    /// The function as a kernel over its own arguments.
    pub fn kernel(
        &self,
        returns: DataType,
        run: impl Fn(&Batch) -> Result<ArrayRef> + Send + Sync + 'static,
    ) -> Result<Value> {
        Ok(kernel(self.name, returns, self.args.clone(), run))
    }

    /// The function as one of DataFusion's or Spark's that is known to agree with Hive's.
    pub fn library(&self, function: Arc<ScalarUDF>, returns: DataType) -> Result<Value> {
        let types: Vec<_> = self.args.iter().map(|arg| arg.ty.clone()).collect();
        let agrees = function.return_type(&types).is_ok_and(|ty| ty == returns);
        let call = function.call(self.args.iter().map(|arg| arg.expr.clone()).collect());
        let call: Expr = match agrees {
            true => call,
            false => datafusion::logical_expr::cast(call, returns.clone()),
        };
        Ok(Value::new(call, returns))
    }

    pub fn unsupported_types<T>(&self) -> Result<T> {
        let types: Vec<_> = self.args.iter().map(|arg| type_name(&arg.ty)).collect();
        plan_err!("{} cannot be applied to ({}); convert with CAST", self.name, types.join(", "))
    }
}
