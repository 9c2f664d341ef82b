//! Where rows come from, as Arrow batches.

pub mod files;
pub mod mysql;
