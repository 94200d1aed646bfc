//! Runs `cutcard` and other programs, and measures their resource usage. Peak memory is read from
//! Linux's `/proc`.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::clock::compute_median;

/// The output and resource usage of one process.
pub struct RunResult {
    pub stdout: String,
    pub wall_time: Duration,
    /// The user and system time of all threads and child processes.
    pub cpu_time: Duration,
    pub peak_megabytes: f64,
}

/// Builds a command with `arguments` split at whitespace. The working directory is the workspace
/// root, where `cargo xtask bench` starts this program.
pub fn build_command(program: impl AsRef<OsStr>, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command.args(arguments.split_whitespace());
    command
}

/// The release build of `cutcard`, which `cargo xtask bench` has put beside this program.
pub fn build_cutcard_command(arguments: &str) -> Result<Command> {
    Ok(build_command(std::env::current_exe()?.with_file_name("cutcard"), arguments))
}

/// A child process that is killed on drop.
pub struct ChildGuard(pub Child);

impl ChildGuard {
    pub fn kill_and_wait(&mut self) -> Result<()> {
        self.0.kill()?;
        Ok(self.0.wait().map(drop)?)
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let _ = self.kill_and_wait();
    }
}

/// Starts a host or a cashier on loopback, and waits until it listens. A `port` of 0 selects a free
/// port.
pub fn start_server(mut command: Command, port: u16) -> Result<(ChildGuard, SocketAddr)> {
    command
        .args(["--listen", &format!("127.0.0.1:{port}")])
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut running = ChildGuard(command.spawn()?);
    let mut first_line = String::new();
    BufReader::new(running.0.stdout.as_mut().context("no output")?).read_line(&mut first_line)?;
    Ok((running, first_line.trim().rsplit_once("//").context("it did not start")?.1.parse()?))
}

/// Runs a Python script with PokerKit. Returns the CPU time and the number of hands that it prints.
pub fn run_pokerkit(arguments: &str) -> Result<(Duration, u32)> {
    run(&mut build_command("cargo", "xtask pokerkit --install"))?;
    let stdout = run(&mut build_command("target/pokerkit/bin/python", arguments))?.stdout;
    let (seconds, hands) = stdout
        .trim()
        .split_once(' ')
        .with_context(|| format!("`{arguments}` printed `{stdout}`"))?;
    Ok((Duration::from_secs_f64(seconds.parse()?), hands.parse()?))
}

/// Installs the npm packages of `directory`.
pub fn npm_install(directory: &str) -> Result<()> {
    run(build_command("npm", "ci --silent --no-audit --no-fund").current_dir(directory)).map(drop)
}

/// Runs a command that must succeed.
pub fn run(command: &mut Command) -> Result<RunResult> {
    run_expecting_code(0, command)
}

/// Runs `command`, and fails unless its exit code is `code`.
pub fn run_expecting_code(code: i32, command: &mut Command) -> Result<RunResult> {
    let before = read_children_cpu_time()?;
    let start = Instant::now();
    let child = command
        .stdout(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start {command:?}"))?;
    let id = child.id();
    let (running, ended) = channel::<()>();
    // A child's `ru_maxrss` starts at its parent's, so a thread polls the peak instead.
    let watcher = std::thread::spawn(move || {
        let mut peak = 0.0;
        while ended.recv_timeout(Duration::from_millis(5)) == Err(RecvTimeoutError::Timeout) {
            peak = read_memory_megabytes(id, "VmHWM").unwrap_or(peak);
        }
        peak
    });
    let output = child.wait_with_output()?;
    let wall = start.elapsed();
    drop(running);
    ensure!(output.status.code() == Some(code), "{command:?} failed ({})", output.status);
    let megabytes = watcher.join().expect("watching does not panic");
    Ok(RunResult {
        stdout: String::from_utf8(output.stdout)?,
        wall_time: wall,
        cpu_time: read_children_cpu_time()? - before,
        peak_megabytes: megabytes,
    })
}

/// Runs `command` `runs` times. Returns the first result, with the median times.
pub fn measure_median_run(runs: usize, command: &mut Command) -> Result<RunResult> {
    let mut runs = (0..runs).map(|_| run(command)).collect::<Result<Vec<_>>>()?;
    let wall = compute_median(runs.iter().map(|run| run.wall_time));
    let cpu = compute_median(runs.iter().map(|run| run.cpu_time));
    Ok(RunResult { wall_time: wall, cpu_time: cpu, ..runs.swap_remove(0) })
}

fn read_children_cpu_time() -> Result<Duration> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok(Duration::from_micros(
        (usage.user_time() + usage.system_time()).num_microseconds().try_into()?,
    ))
}

/// A process's resident memory now (`VmRSS`), or at its peak (`VmHWM`).
pub fn read_memory_megabytes(process: u32, field: &str) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1));
    Ok(kibibytes.context("no such field")?.parse::<f64>()? * 1024.0 / 1e6)
}
