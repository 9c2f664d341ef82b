use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use super::Database;

#[derive(Clone, Copy)]
pub enum Fault {
    None,
    CutOnce,
    CutAlways,
    Silence,
    StallOnce(Duration),
}

/// Stands between daylake and the test server, counts what the server sends, and breaks a connection
/// once it has carried `after` bytes.
pub struct Relay {
    pub url: String,
    bytes: Arc<AtomicUsize>,
    connections: Arc<AtomicUsize>,
}

impl Relay {
    pub fn new(database: &Database, fault: Fault, after: usize) -> Self {
        let server = database.place().split_once('/').unwrap().0.to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = database.url.replace(&server, &listener.local_addr().unwrap().to_string());
        let relay = Self { url, bytes: Arc::default(), connections: Arc::default() };
        let (bytes, connections, struck) =
            (relay.bytes.clone(), relay.connections.clone(), Arc::new(AtomicBool::new(false)));
        thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                connections.fetch_add(1, SeqCst);
                let mut server = TcpStream::connect(&server).unwrap();
                let (mut from_client, mut to_server) = (client.try_clone().unwrap(), server.try_clone().unwrap());
                thread::spawn(move || {
                    std::io::copy(&mut from_client, &mut to_server).ok();
                    to_server.shutdown(Shutdown::Both).ok();
                });
                let (bytes, struck) = (bytes.clone(), struck.clone());
                thread::spawn(move || {
                    let (mut buffer, mut carried) = (vec![0; 1 << 16], 0);
                    while let Ok(length @ 1..) = server.read(&mut buffer) {
                        bytes.fetch_add(length, SeqCst);
                        carried += length;
                        match fault {
                            _ if carried <= after => {}
                            Fault::CutOnce if !struck.swap(true, SeqCst) => break,
                            Fault::CutAlways => break,
                            Fault::Silence => continue,
                            Fault::StallOnce(pause) if !struck.swap(true, SeqCst) => thread::sleep(pause),
                            _ => {}
                        }
                        if client.write_all(&buffer[..length]).is_err() {
                            break;
                        }
                    }
                    client.shutdown(Shutdown::Both).ok();
                });
            }
        });
        relay
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(SeqCst)
    }

    pub fn connections(&self) -> usize {
        self.connections.load(SeqCst)
    }
}
