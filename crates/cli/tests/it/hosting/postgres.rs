//! A PostgreSQL server in a test's directory. `cargo xtask test` installs it if it is missing.

use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use crate::harness::{Process, TestEnvironment, find_free_address, wait_until};

pub const PASSWORD: &str = "hunter2-for-the-database";

/// The server will not run as root.
const NOBODY_UID: u32 = 65534;

pub struct Postgres<'a> {
    environment: &'a TestEnvironment,
    address: String,
    server: Option<Process>,
}

/// Finds the directory of the server's programs, on `PATH` or in Debian's location.
fn find_bin_directory() -> PathBuf {
    let debian = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut directories =
        std::env::split_paths(&path).chain(debian.map(|version| version.path().join("bin")));
    let initdb = directories.find_map(|directory| directory.join("initdb").canonicalize().ok());
    initdb
        .expect("PostgreSQL is not installed: run `cargo xtask test`")
        .parent()
        .unwrap()
        .to_owned()
}

impl<'a> Postgres<'a> {
    pub fn new(environment: &'a TestEnvironment) -> Self {
        let mut postgres = Self { environment, address: find_free_address(), server: None };
        std::fs::create_dir(environment.resolve_path("postgres")).unwrap();
        std::fs::write(environment.resolve_path("password"), PASSWORD).unwrap();
        if postgres.is_root() {
            chown(environment.resolve_path("postgres"), Some(NOBODY_UID), Some(NOBODY_UID))
                .unwrap();
            chown(environment.resolve_path("password"), Some(NOBODY_UID), Some(NOBODY_UID))
                .unwrap();
            std::fs::set_permissions(
                environment.resolve_path(""),
                PermissionsExt::from_mode(0o711),
            )
            .unwrap();
        }
        let settings =
            "-D postgres -U cutcard --pwfile password --auth scram-sha-256 --no-sync --no-locale";
        postgres.spawn_program("initdb", settings).wait_for_exit().expect_success();
        postgres.start_server();
        postgres
    }

    fn is_root(&self) -> bool {
        std::fs::metadata(self.environment.resolve_path("")).unwrap().uid() == 0
    }

    fn spawn_program(&self, program: &str, args: &str) -> Process {
        let mut command = Command::new(find_bin_directory().join(program));
        if self.is_root() {
            command.uid(NOBODY_UID).gid(NOBODY_UID);
        }
        self.environment.spawn_command(command.args(args.split(' ')))
    }

    /// Starts the server, with a default that would lose the last commits in a crash unless the
    /// host overrides it.
    pub fn start_server(&mut self) {
        let (host, port) = self.address.split_once(':').unwrap();
        let unsafe_default = "-c synchronous_commit=off -c wal_writer_delay=10s";
        let settings =
            format!("-D postgres -h {host} -p {port} -c unix_socket_directories= {unsafe_default}");
        self.server
            .insert(self.spawn_program("postgres", &settings))
            .wait_for_output("ready to accept connections");
    }

    /// Stops the server at once, as in a crash.
    pub fn crash_server(&mut self) {
        if let Some(mut server) = self.server.take() {
            server.send_signal("QUIT");
            wait_until("PostgreSQL to end", || (!server.is_running()).then_some(()));
        }
    }

    pub fn format_url(&self, database: &str) -> String {
        format!("postgres://cutcard:{PASSWORD}@{}/{database}", self.address)
    }

    /// Executes `statement`, and returns the rows of its result.
    pub fn run_sql(&self, statement: &str) -> Vec<String> {
        let mut psql = Command::new(find_bin_directory().join("psql"));
        let rows = self
            .environment
            .spawn_command(psql.args(["-XAt", "-c", statement, &self.format_url("postgres")]))
            .wait_for_exit()
            .expect_success();
        rows.lines().map(str::to_owned).collect()
    }
}

impl Drop for Postgres<'_> {
    fn drop(&mut self) {
        self.crash_server();
    }
}
