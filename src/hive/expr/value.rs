//! An expression together with its type.

use arrow::array::RecordBatch;
use arrow::datatypes::DataType;
use datafusion::common::tree_node::TreeNode;
use datafusion::common::{DFSchema, Result, ScalarValue};
use datafusion::logical_expr::execution_props::ExecutionProps;
use datafusion::logical_expr::{ColumnarValue, Expr, ExprSchemable, Volatility};
use datafusion::physical_expr::create_physical_expr;

use super::kernel;

#[derive(Clone)]
pub struct Value {
    pub expr: Expr,
    pub ty: DataType,
}

impl Value {
    pub fn new(expr: Expr, ty: DataType) -> Self {
        Self { expr, ty }
    }

    pub fn of(expr: Expr, schema: &DFSchema) -> Result<Self> {
        let ty = match kernel::result_type(&expr) {
            Some(ty) => ty.clone(),
            None => expr.get_type(schema)?,
        };
        Ok(Self { expr, ty })
    }

    pub fn literal(value: impl Into<ScalarValue>) -> Self {
        let value = value.into();
        let ty = value.data_type();
        Self::new(Expr::Literal(value, None), ty)
    }

    pub fn null(ty: &DataType) -> Result<Self> {
        Ok(Self::literal(ScalarValue::try_from(ty)?))
    }

    pub fn condition(expr: Expr) -> Self {
        Self::new(expr, DataType::Boolean)
    }

    pub fn constant(&self) -> Result<Option<ScalarValue>> {
        constant(&self.expr)
    }

    /// `None` for NULL too.
    pub fn constant_text(&self) -> Result<Option<String>> {
        Ok(match self.constant()? {
            Some(ScalarValue::Utf8(text)) => text,
            _ => None,
        })
    }

    /// `None` for NULL too.
    pub fn constant_integer(&self) -> Result<Option<i64>> {
        Ok(match self.constant()? {
            Some(ScalarValue::Int8(n)) => n.map(i64::from),
            Some(ScalarValue::Int16(n)) => n.map(i64::from),
            Some(ScalarValue::Int32(n)) => n.map(i64::from),
            Some(ScalarValue::Int64(n)) => n,
            _ => None,
        })
    }
}

impl From<i32> for Value {
    fn from(value: i32) -> Self {
        Self::literal(value)
    }
}

/// The value of an expression that is the same on every row.
pub fn constant(expr: &Expr) -> Result<Option<ScalarValue>> {
    if let Expr::Literal(value, _) = expr {
        return Ok(Some(value.clone()));
    }
    let varies = expr.exists(|part| {
        Ok(match part {
            Expr::ScalarFunction(call) => call.func.signature().volatility != Volatility::Immutable,
            Expr::Literal(..) | Expr::Cast(_) | Expr::BinaryExpr(_) | Expr::Case(_) => false,
            Expr::Not(_) | Expr::IsNull(_) | Expr::IsNotNull(_) | Expr::InList(_) => false,
            Expr::IsTrue(_) | Expr::IsNotTrue(_) | Expr::IsFalse(_) | Expr::IsNotFalse(_) => false,
            _ => true,
        })
    })?;
    if varies {
        return Ok(None);
    }
    let schema = DFSchema::empty();
    let physical = create_physical_expr(expr, &schema, &ExecutionProps::new(), &Default::default())?;
    let options = arrow::array::RecordBatchOptions::new().with_row_count(Some(1));
    let one_row = RecordBatch::try_new_with_options(schema.inner().clone(), vec![], &options)?;
    Ok(Some(match physical.evaluate(&one_row)? {
        ColumnarValue::Scalar(value) => value,
        ColumnarValue::Array(array) => ScalarValue::try_from_array(&array, 0)?,
    }))
}
