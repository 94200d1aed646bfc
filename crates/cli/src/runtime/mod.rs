//! The asynchronous runtime and the stop signals of a command.

mod signals;

pub use self::signals::install_handler as on_interrupt;

/// Runs an asynchronous command to its end.
pub fn block_on<T>(command: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(command);
    // A thread that is blocked on standard input must not keep the process alive.
    runtime.shutdown_background();
    result
}

/// Is ready when [`on_interrupt`] would stop a command.
pub fn listen_for_interrupt() -> anyhow::Result<impl Future<Output = ()>> {
    let (stop, stopped) = tokio::sync::oneshot::channel();
    on_interrupt(move || _ = stop.send(()))?;
    Ok(async { drop(stopped.await) })
}
