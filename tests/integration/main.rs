mod harness;
#[cfg(feature = "sql")]
mod hive_cases;
mod logs;
#[cfg(feature = "sql")]
mod pipeline;
mod sync;
