//! HiveQL text to syntax trees.
//!
//! The grammar is Hive's and no wider, so whatever parses has one meaning, and every node knows its place.

mod alter;
pub mod ast;
mod create;
mod cursor;
mod expression;
mod from;
mod lexer;
mod pasted;
mod query;
mod statement;
pub mod statements;
mod types;
mod window;

pub use cursor::{MAX_DEPTH, Mentions, too_deep};
pub use lexer::quoted_length;
pub use pasted::refuse_swallowed;
pub use statement::{parse, parse_query};
