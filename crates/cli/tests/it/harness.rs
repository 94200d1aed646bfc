//! Real `cutcard` processes in a temporary directory.
//!
//! `CUTCARD_BIN` names another binary to test, such as an installed one.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value;

/// The timeout of any single wait. It allows for a loaded machine.
const WAIT_TIMEOUT: Duration = Duration::from_secs(240);

/// The binary under test.
pub fn get_binary_path() -> String {
    std::env::var("CUTCARD_BIN").unwrap_or_else(|_| env!("CARGO_BIN_EXE_cutcard").into())
}

/// Calls `probe` until it returns a value. `description` names the wait in a timeout's message.
#[track_caller]
pub fn wait_until<T>(description: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = probe() {
            return answer;
        }
        assert!(start.elapsed() < WAIT_TIMEOUT, "timed out waiting for {description}");
        std::thread::sleep(
            (start.elapsed() / 10).clamp(Duration::from_millis(5), Duration::from_millis(250)),
        );
    }
}

/// Returns a free loopback address that no other test in this process has been given.
///
/// The port is below the system's ephemeral range, so it stays free while its server restarts.
pub fn find_free_address() -> String {
    static RESERVED_PORTS: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());
    let mut reserved_ports = RESERVED_PORTS.lock().unwrap();
    std::iter::repeat_with(|| rand::random_range(10_000..32_000))
        .filter(|&port| reserved_ports.insert(port))
        .map(|port| format!("127.0.0.1:{port}"))
        .find(|address| TcpListener::bind(address).is_ok())
        .unwrap()
}

/// How a process ended.
#[derive(Debug)]
pub struct ProcessOutput {
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl ProcessOutput {
    /// The standard output of a process that succeeded, trimmed.
    #[track_caller]
    pub fn expect_success(self) -> String {
        assert_eq!(self.exit_code, Some(0), "{self:#?}");
        self.stdout.trim().to_owned()
    }

    /// The standard output as JSON, whatever the exit code.
    #[track_caller]
    pub fn parse_json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// Asserts the exit code, and that either stream contains `expected_text`.
    #[track_caller]
    pub fn assert_exit(&self, code: i32, expected_text: &str) {
        assert!(self.exit_code == Some(code), "{self:#?}");
        assert!(
            (self.stderr.contains(expected_text) || self.stdout.contains(expected_text)),
            "{self:#?}"
        );
    }
}

/// A running process, which is killed when this is dropped. A failing test prints its last output.
pub struct Process {
    child: Child,
    description: String,
    log_path: String,
}

impl Process {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    fn read_stream(&self, stream: &str) -> String {
        String::from_utf8_lossy(
            &std::fs::read(format!("{}.{stream}", self.log_path)).unwrap_or_default(),
        )
        .into_owned()
    }

    /// Its standard output so far.
    pub fn read_stdout(&self) -> String {
        self.read_stream("out")
    }

    /// Its standard error so far.
    pub fn read_stderr(&self) -> String {
        self.read_stream("err")
    }

    /// Waits for a whole line with `expected_text` on either stream, and returns the rest of it.
    #[track_caller]
    pub fn wait_for_output(&mut self, expected_text: &str) -> String {
        wait_until(&format!("`{}` to say {expected_text:?}", self.description), || {
            let ended = !self.is_running();
            let rest = |text: String| {
                Some(text.split_once(expected_text)?.1.split_once('\n')?.0.to_owned())
            };
            let output = rest(self.read_stdout()).or_else(|| rest(self.read_stderr()));
            assert!(
                output.is_some() || !ended,
                "`{}` ended without saying {expected_text:?}",
                self.description
            );
            output
        })
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Sends a line to its standard input.
    pub fn write_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// Sends a signal by its name, such as `TERM` or `STOP`.
    pub fn send_signal(&self, name: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -s {name} {}", self.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    /// `kill -9`.
    pub fn kill_and_wait(&mut self) {
        let _ = self.child.kill();
        self.child.wait().unwrap();
    }

    /// Closes its standard input, and waits for it to end.
    #[track_caller]
    pub fn wait_for_exit(mut self) -> ProcessOutput {
        self.child.stdin = None;
        let status = wait_until(&format!("`{}` to end", self.description), || {
            self.child.try_wait().unwrap()
        });
        ProcessOutput {
            exit_code: status.code(),
            stdout: self.read_stdout(),
            stderr: self.read_stderr(),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill_and_wait();
        if std::thread::panicking() {
            let output = self.read_stdout() + &self.read_stderr();
            let lines: Vec<_> = output.lines().collect();
            eprintln!(
                "--- {}\n{}",
                self.description,
                lines[lines.len().saturating_sub(20)..].join("\n")
            );
        }
    }
}

/// A running `cutcard serve`.
pub struct HostProcess {
    pub url: String,
    pub process: Process,
    home: String,
    args: Vec<String>,
}

/// A temporary working directory for processes. Each `home` names one user's directory in it.
pub struct TestEnvironment {
    directory: tempfile::TempDir,
    process_count: AtomicU32,
}

impl TestEnvironment {
    pub fn new() -> Self {
        Self { directory: tempfile::tempdir().unwrap(), process_count: AtomicU32::new(0) }
    }

    pub fn resolve_path(&self, name: &str) -> String {
        self.directory.path().join(name).to_str().unwrap().to_owned()
    }

    /// Starts `command` in this directory.
    pub fn spawn_command(&self, command: &mut Command) -> Process {
        let log = self.resolve_path(&format!(
            "process-{}",
            self.process_count.fetch_add(1, Ordering::Relaxed)
        ));
        let file = |stream| File::create(format!("{log}.{stream}")).unwrap();
        let description =
            command.get_args().map(|arg| arg.to_string_lossy()).collect::<Vec<_>>().join(" ");
        command
            .current_dir(&self.directory)
            .stdin(Stdio::piped())
            .stdout(file("out"))
            .stderr(file("err"));
        Process { child: command.spawn().unwrap(), description, log_path: log }
    }

    /// Starts `cutcard` for the person whose home is `home`.
    pub fn spawn_cutcard(&self, home: &str, args: &[&str]) -> Process {
        self.spawn_command(
            Command::new(get_binary_path()).args(args).env("CUTCARD_HOME", self.resolve_path(home)),
        )
    }

    /// Runs `cutcard` to its end.
    #[track_caller]
    pub fn run(&self, home: &str, args: &[&str]) -> ProcessOutput {
        self.spawn_cutcard(home, args).wait_for_exit()
    }

    /// Starts a host on a port of its own, and waits until it is ready.
    #[track_caller]
    pub fn start_host(&self, home: &str, args: &[&str]) -> HostProcess {
        let address = find_free_address();
        let args = [&["serve", "--listen", &address], args].concat();
        let mut process = self.spawn_cutcard(home, &args);
        process.wait_for_output("serving at");
        let args = args.into_iter().map(str::to_owned).collect();
        HostProcess { url: format!("http://{address}"), process, home: home.to_owned(), args }
    }

    /// Kills a host, if it still runs, and starts it again as before.
    #[track_caller]
    pub fn restart_host(&self, host: &mut HostProcess) {
        host.process.kill_and_wait();
        host.process = self
            .spawn_cutcard(&host.home, &host.args.iter().map(String::as_str).collect::<Vec<_>>());
        host.process.wait_for_output("serving at");
    }

    /// Opens a table owned by the host's operator, and returns its link. There is no pause between
    /// hands unless `args` sets one.
    #[track_caller]
    pub fn create_table(&self, host: &HostProcess, args: &[&str]) -> String {
        let pause: &[&str] = if args.contains(&"--pause") { &[] } else { &["--pause", "0"] };
        self.run(&host.home, &[&["table", "new", &host.url], pause, args].concat()).expect_success()
    }

    /// Starts a bot whose home is its name.
    pub fn spawn_bot(&self, link: &str, name: &str, args: &[&str]) -> Process {
        self.spawn_cutcard(name, &[&["bot", link, "--name", name], args].concat())
    }

    /// The table as `table show --json` gives it to a spectator.
    #[track_caller]
    pub fn fetch_view(&self, link: &str) -> Value {
        self.run("spectator", &["table", "show", link, "--json"]).parse_json()
    }

    /// Waits until a table has finished this many hands.
    #[track_caller]
    pub fn wait_for_hands(&self, link: &str, hands: u64) {
        wait_until(&format!("{hands} hands"), || {
            (self.fetch_view(link)["hands"].as_u64().unwrap() >= hands).then_some(())
        });
    }

    /// The report on a file or a link, which must be valid.
    #[track_caller]
    pub fn verify_ledger(&self, source: &str) -> Value {
        let outcome = self.run("auditor", &["verify", source, "--json"]);
        assert!(outcome.exit_code == Some(0), "{outcome:#?}");
        assert!(outcome.parse_json()["verdict"] == "valid", "{outcome:#?}");
        outcome.parse_json()
    }
}
