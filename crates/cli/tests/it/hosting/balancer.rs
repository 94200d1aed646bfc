//! A round-robin TCP load balancer, which ignores the table that a connection is for.

use std::sync::{Arc, Mutex};

use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinSet;

pub struct Balancer {
    pub url: String,
    state: Arc<Mutex<State>>,
    _runtime: Runtime,
}

#[derive(Default)]
struct State {
    hosts: Vec<String>,
    connections: JoinSet<()>,
}

async fn proxy_connection(mut client: TcpStream, hosts: Vec<String>) {
    for host in hosts {
        if let Ok(mut host) = TcpStream::connect(host).await {
            let _ = client.set_nodelay(true);
            let _ = host.set_nodelay(true);
            let _ = tokio::io::copy_bidirectional(&mut client, &mut host).await;
            return;
        }
    }
}

impl Balancer {
    pub fn new() -> Self {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_io().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        runtime.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let State { hosts, connections } = &mut *shared.lock().unwrap();
                hosts.reverse();
                connections.spawn(proxy_connection(client, hosts.clone()));
            }
        });
        Self { url, state, _runtime: runtime }
    }

    /// Closes every connection, and sends new ones to `urls`, which has one or two hosts.
    pub fn set_backends(&self, urls: &[&str]) {
        let hosts = urls.iter().map(|url| super::extract_address(url).to_owned()).collect();
        *self.state.lock().unwrap() = State { hosts, connections: JoinSet::new() };
    }
}
