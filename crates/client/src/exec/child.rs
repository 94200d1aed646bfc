//! A bot's child process. Every wait has a deadline, and dropping it kills its process group.

use std::io;
use std::process::Stdio;
use std::time::{Duration, Instant};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdout, Command};
use tokio::runtime::Runtime;

use super::Fault;

/// The limit on one line of output.
const MAX_LINE_BYTES: u64 = 64 << 10;

/// Handles one line of output, and returns whether to stop reading.
pub(super) type LineHandler<'a> = &'a mut dyn FnMut(&[u8]) -> Result<bool, Fault>;

pub(super) struct Child {
    process: tokio::process::Child,
    process_group: Option<u32>,
    output: BufReader<ChildStdout>,
    /// Provides pipe timeouts on whichever thread calls the bot. It is `None` only during drop.
    runtime: Option<Runtime>,
}

impl Child {
    pub fn spawn_shell(command: &str) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        let mut shell = Command::new(shell);
        shell.args([flag, command]).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        // In its own process group it does not receive Ctrl-C, and can finish its hand.
        #[cfg(unix)]
        shell.process_group(0);
        let spawned = {
            let _runtime_guard = runtime.enter();
            shell.spawn()
        };
        match spawned {
            Ok(mut process) => {
                let output = BufReader::new(process.stdout.take().expect("the output is piped"));
                Ok(Self { process_group: process.id(), process, output, runtime: Some(runtime) })
            }
            Err(error) => {
                runtime.shutdown_background();
                Err(error)
            }
        }
    }

    /// Writes `lines`, then reads lines until `handle_line` returns true. With `None`, it reads
    /// nothing.
    pub fn exchange_lines(
        &mut self,
        lines: &[u8],
        deadline: Instant,
        mut handle_line: Option<LineHandler<'_>>,
    ) -> Result<(), Fault> {
        let Self { process, output, runtime, .. } = self;
        let exchange = async {
            let mut is_open =
                process.stdin.as_mut().expect("the input is piped").write_all(lines).await.is_ok();
            let mut line = Vec::new();
            while let Some(handle_line) = handle_line.as_mut().filter(|_| is_open) {
                line.clear();
                match (&mut *output).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await {
                    Ok(0) | Err(_) => is_open = false,
                    Ok(length) if length as u64 == MAX_LINE_BYTES => {
                        return Err(Fault::ExcessOutput);
                    }
                    Ok(_) if handle_line(&line)? => break,
                    Ok(_) => {}
                }
            }
            if is_open {
                return Ok(());
            }
            let status = process.wait().await;
            let detail = status.map_or_else(|error| error.to_string(), |status| status.to_string());
            Err(Fault::Crashed { detail })
        };
        let runtime = runtime.as_ref().expect("the runtime is removed only on drop");
        runtime
            .block_on(async { tokio::time::timeout_at(deadline.into(), exchange).await })
            .unwrap_or(Err(Fault::TimedOut))
    }

    /// Closes the program's standard input, and waits up to `timeout` for it to exit.
    pub fn shut_down(mut self, timeout: Duration) {
        self.process.stdin = None;
        let start = Instant::now();
        while matches!(self.process.try_wait(), Ok(None)) && start.elapsed() < timeout {
            std::thread::sleep(Duration::from_millis(1) + start.elapsed() / 10);
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(process_group) =
            self.process_group.and_then(|id| rustix::process::Pid::from_raw(id as i32))
        {
            let _ =
                rustix::process::kill_process_group(process_group, rustix::process::Signal::KILL);
        }
        // A plain drop would panic on a thread that runs asynchronous code.
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
