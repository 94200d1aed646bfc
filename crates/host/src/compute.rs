//! The thread pool for expensive cryptography, which would otherwise block the threads that serve
//! sockets.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

use crate::error::Error;

/// One thread per core, with a single queue. More threads would use more memory and be no faster.
static COMPUTE_POOL: LazyLock<Runtime> = LazyLock::new(|| {
    let core_count = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let mut builder = Builder::new_current_thread();
    builder
        .max_blocking_threads(core_count)
        .thread_name("cutcard-dealer")
        .build()
        .expect("a runtime without drivers cannot fail to build")
});

/// Queues `work`, which must be CPU-bound, and returns its result. A panic in it is returned as
/// [`Error::TableStopped`].
pub async fn run_on_compute_pool<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    COMPUTE_POOL.spawn_blocking(work).await.map_err(|_| Error::TableStopped)
}
