//! Turns a closure over a batch of rows into a DataFusion function.

use std::fmt;
use std::hash::{Hash, Hasher};

use arrow::array::ArrayRef;
use arrow::datatypes::DataType;
use datafusion::common::{Result, ScalarValue};
use datafusion::logical_expr::{
    ColumnarValue, Expr, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility,
};

use super::batch::Batch;
use super::value::Value;

/// Calls `run` on batches of `args`. Kernels with one name and one result type must be the same
/// function, because the optimiser merges equal calls.
pub fn kernel(
    name: impl Into<String>,
    returns: DataType,
    args: impl IntoIterator<Item = Value>,
    run: impl Fn(&Batch) -> Result<ArrayRef> + Send + Sync + 'static,
) -> Value {
    let args: Vec<_> = args.into_iter().map(|arg| arg.expr).collect();
    let function = ScalarUDF::new_from_impl(Kernel {
        name: name.into(),
        returns: returns.clone(),
        signature: Signature::variadic_any(Volatility::Immutable),
        run: Box::new(run),
    });
    Value::new(function.call(args), returns)
}

/// The type of a kernel's call, without the walk over its arguments that DataFusion would make.
pub fn result_type(expr: &Expr) -> Option<&DataType> {
    match expr {
        Expr::ScalarFunction(call) => Some(&call.func.inner().downcast_ref::<Kernel>()?.returns),
        _ => None,
    }
}

type Run = dyn Fn(&Batch) -> Result<ArrayRef> + Send + Sync;

struct Kernel {
    name: String,
    returns: DataType,
    signature: Signature,
    run: Box<Run>,
}

impl ScalarUDFImpl for Kernel {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(self.returns.clone())
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let is_scalar = |arg: &ColumnarValue| matches!(arg, ColumnarValue::Scalar(_));
        let constant = call.args.iter().all(is_scalar);
        let args = call.args.into_iter().map(|arg| match arg {
            ColumnarValue::Array(values) => Ok(values),
            ColumnarValue::Scalar(value) => value.to_array(),
        });
        let rows = if constant { 1 } else { call.number_rows };
        let batch = Batch::new(args.collect::<Result<_>>()?, rows, &self.returns);
        let result = batch.run(&self.run)?;
        Ok(match constant {
            true => ColumnarValue::Scalar(ScalarValue::try_from_array(&result, 0)?),
            false => ColumnarValue::Array(result),
        })
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name)
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.returns) == (&other.name, &other.returns)
    }
}

impl Eq for Kernel {}

impl Hash for Kernel {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}
