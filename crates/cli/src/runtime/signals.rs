//! The signals that ask a long-running command to stop.

/// The exit code after a repeated interrupt: 128 + SIGINT.
const INTERRUPTED_EXIT_CODE: i32 = 130;

/// Calls `stop` at the first SIGINT, SIGTERM or SIGHUP. A later SIGINT or SIGTERM ends the process.
/// SIGHUP stays ignored if the process was started with it ignored, as by `nohup`.
#[cfg(unix)]
pub fn install_handler(stop: impl FnOnce() + Send + 'static) -> anyhow::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    // The handler has its own thread and runtime, because `arena` and `bot` install it outside any
    // runtime.
    let (result_sender, result_receiver) = std::sync::mpsc::channel();
    let register = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        let _context = runtime.enter();
        let hangup = (!is_hangup_ignored()).then(|| signal(SignalKind::hangup())).transpose()?;
        let interrupt = signal(SignalKind::interrupt())?;
        let terminate = signal(SignalKind::terminate())?;
        std::io::Result::Ok((runtime, hangup, interrupt, terminate))
    };
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        let (runtime, mut hangup, mut interrupt, mut terminate) = match register() {
            Ok(registered) => registered,
            Err(error) => return drop(result_sender.send(Err(error))),
        };
        let _ = result_sender.send(Ok(()));
        runtime.block_on(async {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
                Some(()) = async { hangup.as_mut()?.recv().await } => {}
            }
            stop();
            // Closing a terminal can send SIGHUP twice, from the shell and from the kernel, so it
            // forces no exit.
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
            std::process::exit(INTERRUPTED_EXIT_CODE)
        })
    })?;
    Ok(result_receiver.recv()??)
}

/// Calls `stop` at the first console event, such as Ctrl-C. A second one ends the process.
#[cfg(not(unix))]
pub fn install_handler(stop: impl FnOnce() + Send + 'static) -> anyhow::Result<()> {
    let mut stop = Some(stop);
    let exit = || std::process::exit(INTERRUPTED_EXIT_CODE);
    Ok(ctrlc::set_handler(move || stop.take().map_or_else(exit, |stop| stop()))?)
}

/// Whether the disposition of SIGHUP is `SIG_IGN`. Asking `sigaction` would need `unsafe`.
#[cfg(unix)]
fn is_hangup_ignored() -> bool {
    read_ignored_signals().map_or_else(probe_hangup_in_child, |mask| mask & 1 == 1)
}

/// The mask of ignored signals, on a system with Linux's `/proc`. Bit 0 is signal 1, which is
/// SIGHUP.
#[cfg(unix)]
fn read_ignored_signals() -> Option<u128> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}

/// Whether a child process survives its own SIGHUP. A child inherits `SIG_IGN`.
#[cfg(unix)]
fn probe_hangup_in_child() -> bool {
    let output = std::process::Command::new("/bin/sh").args(["-c", "kill -s HUP $$"]).output();
    output.is_ok_and(|output| output.status.success())
}
