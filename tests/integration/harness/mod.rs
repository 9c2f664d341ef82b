//! The real binary against a real server, with the server as the oracle.

mod database;
mod lake;
mod relay;

pub use database::{Database, Server};
pub use lake::{Lake, Outcome};
pub use relay::{Fault, Relay};
