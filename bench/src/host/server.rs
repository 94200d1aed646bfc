//! A `cutcard serve` process, and its resource usage as reported by Linux.

use std::net::{SocketAddr, TcpListener};
use std::time::Duration;

use anyhow::{Context, Result};
use cutcard_client::{HostUrl, Link, download_ledger, open_table};
use cutcard_protocol::{Form, Hash, Identity};
use cutcard_transport::create_http_client_builder;
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

use crate::program::{ChildGuard, build_cutcard_command, read_memory_megabytes, start_server};

/// The unit of times in `/proc`.
const TICK: Duration = Duration::from_millis(10);

pub struct Server {
    pub process: ChildGuard,
    pub address: SocketAddr,
    home: TempDir,
    /// Runs the HTTP requests to the host.
    runtime: Runtime,
}

fn spawn_host(home: &TempDir, port: u16) -> Result<(ChildGuard, SocketAddr)> {
    let mut command = build_cutcard_command("serve --open --log-level warn --home")?;
    command.arg(home.path());
    start_server(command, port)
}

impl Server {
    /// Starts a host whose store is on the checkout's disk, because the temporary directory may be
    /// in memory.
    pub fn start_host() -> Result<Self> {
        // A port below the ephemeral range is still free after a restart.
        let port = (17_352..32_000).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok());
        let home = tempfile::tempdir_in("target")?;
        let (process, address) = spawn_host(&home, port.context("no port is free")?)?;
        Ok(Self {
            process,
            address,
            home,
            runtime: Builder::new_current_thread().enable_all().build()?,
        })
    }

    /// Starts a host that was killed, and waits until it serves.
    pub fn restart_host(&mut self) -> Result<()> {
        self.process = spawn_host(&self.home, self.address.port())?.0;
        Ok(())
    }

    /// Returns the user and system CPU time of all the host's threads.
    pub fn read_cpu_time(&self) -> Result<Duration> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.process.0.id()))?;
        Ok(TICK
            * stat.split(' ').skip(13).take(2).map(str::parse::<u32>).sum::<Result<u32, _>>()?)
    }

    /// Returns the host's current (`VmRSS`) or peak (`VmHWM`) resident memory.
    pub fn read_memory_megabytes(&self, field: &str) -> Result<f64> {
        read_memory_megabytes(self.process.0.id(), field)
    }

    fn get_url(&self) -> Result<HostUrl> {
        Ok(format!("http://{}", self.address).parse()?)
    }

    /// Fetches the Prometheus metric `cutcard_{name}`.
    pub fn fetch_metric(&self, name: &str) -> Result<f64> {
        let url = format!("{}/metrics", self.get_url()?).parse()?;
        let text = self.runtime.block_on(async {
            create_http_client_builder(&url).build()?.get(url).send().await?.text().await
        })?;
        let value = text.lines().find_map(|line| line.strip_prefix(&format!("cutcard_{name} ")));
        Ok(value.with_context(|| format!("no metric {name}"))?.parse()?)
    }

    pub fn fetch_ledger(&self, table: Hash) -> Result<Vec<u8>> {
        let mut ledger = Vec::new();
        self.runtime.block_on(download_ledger(
            &Link { host: self.get_url()?, table },
            None,
            &mut ledger,
        ))?;
        Ok(ledger)
    }

    /// Opens a table at which nobody runs out of time or chips.
    pub fn open_table(&self, seats: u8) -> Result<Hash> {
        let form = Form {
            seats: Some(seats),
            clock: Some(3600),
            pause: Some(0),
            stack: Some(1 << 30),
            ..Form::default()
        };
        let owner = Identity::generate_random(&mut rand::rng());
        Ok(self.runtime.block_on(open_table(&self.get_url()?, &owner, form.terms()?))?.table)
    }
}
