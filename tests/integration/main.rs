mod harness;
#[cfg(feature = "sql")]
mod hive_cases;
mod logs;
#[cfg(feature = "sql")]
mod pipeline;
#[cfg(feature = "sql")]
mod shipped;
#[cfg(feature = "sql")]
mod sql;
mod sync;
