#[cfg(feature = "sql")]
mod hive_cases;
