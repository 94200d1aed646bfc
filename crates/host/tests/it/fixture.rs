//! A host on loopback, with a temporary store.

use std::time::{Duration, Instant};

use cutcard_host::{Config, Host};
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

use crate::raw_client::{build_create_request, generate_identity, post_create_request};

const WAIT_TIMEOUT: Duration = Duration::from_secs(240);

/// A running host at which anyone may create tables. Dropping it stops the host.
pub struct TestHost {
    pub url: String,
    _runtime: Runtime,
    _data_directory: TempDir,
}

impl TestHost {
    /// Starts a host, after `configure` has adjusted its settings.
    pub fn start(configure: impl FnOnce(&mut Config)) -> Self {
        let data_directory = tempfile::tempdir().unwrap();
        let mut config = Config::new(data_directory.path().join("host"), generate_identity().id());
        config.listen = Some(([127, 0, 0, 1], 0).into());
        config.open = true;
        configure(&mut config);
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let host = runtime.block_on(Host::bind(config)).unwrap();
        let url = host.url().to_owned();
        runtime.spawn(host.serve_until(std::future::pending()));
        Self { url, _runtime: runtime, _data_directory: data_directory }
    }

    /// Creates a table with default settings, and returns its link.
    pub fn create_table(&self) -> String {
        let request = build_create_request(&self.url);
        let (status, body) = post_create_request(&self.url, &request);
        assert_eq!(status, 200, "{body}");
        format!("{}/t/{}", self.url, request.config.id())
    }
}

/// Calls `predicate` until it returns `true`. `description` names the condition if it times out.
#[track_caller]
pub fn wait_until(description: &str, mut predicate: impl FnMut() -> bool) {
    let start = Instant::now();
    while !predicate() {
        assert!(start.elapsed() < WAIT_TIMEOUT, "timed out waiting for {description}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
