//! Statements that define and describe databases, tables and partitions.

mod alter;
mod create;
mod describe;
mod drop;
pub mod location;
mod partitions;
mod show;
mod storage;
