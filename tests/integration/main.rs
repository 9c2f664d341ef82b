mod harness;
#[cfg(feature = "sql")]
mod hive_cases;
mod logs;
mod sync;
