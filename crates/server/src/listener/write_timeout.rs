//! A stream wrapper that fails when its peer reads too slowly.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, Sleep, sleep};

use crate::limiter::ConnectionPermit;

/// Gives writes a time budget of [`Limits::write_timeout`](crate::Limits::write_timeout). Time
/// spent blocked uses it up, and written bytes restore it at
/// [`Limits::min_read_rate`](crate::Limits::min_read_rate). Time that the server spends producing a
/// response is not charged, and the size of a response does not matter.
pub struct WriteTimeout<S> {
    stream: S,
    permit: Arc<ConnectionPermit>,
    budget: Duration,
    /// Expires when the budget does. It exists only while a write is blocked.
    timer: Option<Pin<Box<Sleep>>>,
}

impl<S: AsyncWrite + Unpin> WriteTimeout<S> {
    pub fn new(stream: S, permit: Arc<ConnectionPermit>) -> Self {
        Self { stream, budget: permit.get_limits().write_timeout, permit, timer: None }
    }

    /// Polls `operation`, which returns the number of bytes written, against the budget.
    fn poll_with_budget(
        &mut self,
        context: &mut Context<'_>,
        operation: impl FnOnce(Pin<&mut S>, &mut Context<'_>) -> Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        let Poll::Ready(result) = operation(Pin::new(&mut self.stream), context) else {
            ready!(
                self.timer
                    .get_or_insert_with(|| Box::pin(sleep(self.budget)))
                    .as_mut()
                    .poll(context)
            );
            self.permit.report_limit("slow_reader");
            return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
        };
        // The unspent time carries over, so a write of a few bytes does not restart the timeout.
        if let Some(timer) = self.timer.take() {
            self.budget = timer.deadline().saturating_duration_since(Instant::now());
        }
        if let Ok(byte_count) = result {
            let limits = self.permit.get_limits();
            let credit =
                Duration::from_secs_f64(byte_count as f64 / f64::from(limits.min_read_rate.get()));
            self.budget = self.budget.saturating_add(credit).min(limits.write_timeout);
        }
        Poll::Ready(result)
    }

    /// Polls a flush or a shutdown, which can block on a stream that buffers.
    fn poll_drain(
        &mut self,
        context: &mut Context<'_>,
        operation: impl FnOnce(Pin<&mut S>, &mut Context<'_>) -> Poll<io::Result<()>>,
    ) -> Poll<io::Result<()>> {
        self.poll_with_budget(context, |stream, context| operation(stream, context).map_ok(|()| 0))
            .map_ok(drop)
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for WriteTimeout<S> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.get_mut().stream).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for WriteTimeout<S> {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.get_mut()
            .poll_with_budget(context, |stream, context| stream.poll_write(context, bytes))
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.get_mut().poll_with_budget(context, |stream, context| {
            stream.poll_write_vectored(context, slices)
        })
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.get_mut().poll_drain(context, S::poll_flush)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.get_mut().poll_drain(context, S::poll_shutdown)
    }
}
