//! Decides, in one place, what each driver error means for the user and whether to retry.

use mysql_async::{DriverError, Error as Driver, IoError};

use crate::error::Error;

pub fn explain(error: &Driver, place: &str) -> Error {
    match error {
        Driver::Server(server) => {
            let message = format!("{place} says: {} (error {})", server.message, server.code);
            match server.code {
                1045 | 1524 | 1698 => Error::failed(message).hint("check the user name and the password"),
                1044 | 1142 | 1143 => Error::failed(message).hint("check the name, and grant this user SELECT on it"),
                1049 => Error::usage(message).hint("check the database's name at the end of the source URL"),
                1054 | 1064 | 1305 | 1582 => {
                    Error::usage(message).hint("check the column names and the SQL in the table's settings")
                }
                3159 => Error::failed(message).hint("set ssl_mode to required"),
                // Too many connections, shutdown, network errors, lock waits, a killed query, an altered table.
                1040
                | 1053
                | 1152
                | 1158..=1161
                | 1203
                | 1205
                | 1213
                | 1226
                | 1317
                | 1412
                | 1615
                | 1927
                | 3169
                | 4031 => Error::transient(message).hint("run again when the server is well"),
                _ => Error::failed(message),
            }
        }
        _ if is_tls_failure(error) => Error::failed(format!("TLS with {place} failed: {error}"))
            .hint("check ssl_mode, ssl_ca, ssl_server_name, ssl_cert and ssl_key against the server's certificate"),
        Driver::Io(IoError::Io(cause)) => lost(place, cause),
        Driver::Driver(DriverError::ConnectionClosed) => lost(place, &"it was closed"),
        _ => Error::failed(format!("{place}: {error}")),
    }
}

pub fn lost(place: &str, why: &dyn std::fmt::Display) -> Error {
    Error::transient(format!("the connection to {place} failed: {why}"))
        .hint("check the host and the port, and that the server is up")
}

pub fn is_tls_failure(error: &Driver) -> bool {
    match error {
        Driver::Io(IoError::Tls(_))
        | Driver::Driver(DriverError::NoClientSslFlagFromServer | DriverError::NoKeyFound) => true,
        // The TLS library reports a refused handshake as invalid data.
        Driver::Io(IoError::Io(cause)) => cause.kind() == std::io::ErrorKind::InvalidData,
        _ => false,
    }
}
