//! Where rows come from, as Arrow batches.

pub mod mysql;
