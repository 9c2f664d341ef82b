//! HiveQL, with Hive's answers.

pub mod expr;
