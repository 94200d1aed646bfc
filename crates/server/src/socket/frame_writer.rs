//! The write half of a WebSocket. A table writes to it directly and never waits: what the stream
//! does not accept at once is queued for the socket's own task.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::{Buf, Bytes};
use futures_util::FutureExt;
use tokio::io::AsyncWrite;
use tokio::sync::Notify;
use tokio::task::coop::unconstrained;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};

use super::SocketError;

/// Messages that may be queued for a client before it is disconnected, to catch up on a new socket.
pub const MAX_QUEUED_MESSAGES: usize = 512;

/// The time that a client has to read one message.
const MESSAGE_TIMEOUT: Duration = Duration::from_secs(10);

/// Whole frames in wire format. Clones share the bytes, so a broadcast is encoded once.
#[derive(Clone)]
pub struct EncodedFrame(Bytes);

impl EncodedFrame {
    /// Encodes `payload` as one binary message.
    pub fn from_payload(payload: impl Into<Bytes>) -> Self {
        Self::from_frame(Frame::message(payload, OpCode::Data(Data::Binary), true))
    }

    pub(crate) fn from_frame(frame: Frame) -> Self {
        let mut bytes = Vec::with_capacity(frame.len());
        frame.format(&mut bytes).expect("writing to a vector cannot fail");
        Self(bytes.into())
    }
}

/// Sends frames in order without waiting. Clones share the stream.
#[derive(Clone)]
pub struct FrameWriter(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    changed: Notify,
}

struct State {
    stream: Pin<Box<dyn AsyncWrite + Send>>,
    /// The first may be partly written. It stays here until the stream has been flushed too.
    queue: VecDeque<Bytes>,
    is_closed: bool,
}

impl State {
    /// Writes and flushes the first queued frame. Returns whether there was one.
    fn poll_write_first(&mut self, context: &mut Context<'_>) -> Poll<io::Result<bool>> {
        let Some(frame) = self.queue.front_mut() else { return Poll::Ready(Ok(false)) };
        while !frame.is_empty() {
            match ready!(self.stream.as_mut().poll_write(context, frame))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                byte_count => frame.advance(byte_count),
            }
        }
        ready!(self.stream.as_mut().poll_flush(context))?;
        self.queue.pop_front();
        Poll::Ready(Ok(true))
    }
}

impl FrameWriter {
    /// Takes ownership of the write half `stream`.
    pub fn new(stream: impl AsyncWrite + Send + 'static) -> Self {
        let state = State { stream: Box::pin(stream), queue: VecDeque::new(), is_closed: false };
        Self(Arc::new(Shared { state: Mutex::new(state), changed: Notify::new() }))
    }

    fn lock_state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends `frame` after all earlier frames. A broken stream is reported by
    /// [`FrameWriter::flush_queue`].
    pub(crate) fn send_frame(&self, frame: &EncodedFrame) -> Result<(), SocketError> {
        self.enqueue_frame(&mut self.lock_state(), frame)
    }

    /// Sends `frame` after all earlier frames, or discards it after [`FrameWriter::mark_closed`],
    /// so that nothing from a table follows the socket's final message.
    pub fn send_unless_closed(&self, frame: &EncodedFrame) -> Result<(), SocketError> {
        let mut state = self.lock_state();
        if state.is_closed { Ok(()) } else { self.enqueue_frame(&mut state, frame) }
    }

    fn enqueue_frame(&self, state: &mut State, frame: &EncodedFrame) -> Result<(), SocketError> {
        if state.queue.len() >= MAX_QUEUED_MESSAGES {
            return Err(SocketError::SlowReader);
        }
        state.queue.push_back(frame.0.clone());
        // With earlier frames queued, the socket's task may be waiting on the stream, and polling
        // would replace its waker. `unconstrained` keeps a large broadcast from exhausting the
        // caller's scheduling budget.
        if state.queue.len() == 1 {
            unconstrained(poll_fn(|context| state.poll_write_first(context))).now_or_never();
        }
        if !state.queue.is_empty() {
            self.0.changed.notify_one();
        }
        Ok(())
    }

    /// Makes [`Socket::receive_message`](crate::Socket::receive_message) fail once the queued
    /// frames are written.
    pub fn mark_closed(&self) {
        self.lock_state().is_closed = true;
        self.0.changed.notify_one();
    }

    /// Waits until frames are queued or the writer is marked closed. Returns whether it is closed.
    /// Cancel safe.
    pub(crate) async fn wait_for_work(&self) -> bool {
        loop {
            {
                let state = self.lock_state();
                if state.is_closed || !state.queue.is_empty() {
                    return state.is_closed;
                }
            }
            self.0.changed.notified().await;
        }
    }

    /// Writes all queued frames, within [`MESSAGE_TIMEOUT`] for each. Cancel safe.
    pub(crate) async fn flush_queue(&self) -> io::Result<()> {
        while timeout(
            MESSAGE_TIMEOUT,
            poll_fn(|context| self.lock_state().poll_write_first(context)),
        )
        .await??
        {}
        Ok(())
    }
}

/// For the WebSocket library's replies to a ping or a close. It writes whole frames to a writer
/// that accepts them.
impl AsyncWrite for FrameWriter {
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        frames: &[u8],
    ) -> Poll<io::Result<usize>> {
        let result = self.send_frame(&EncodedFrame(Bytes::copy_from_slice(frames)));
        Poll::Ready(result.map(|()| frames.len()).map_err(|_| io::ErrorKind::QuotaExceeded.into()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, BufWriter, duplex};

    use super::*;

    #[tokio::test]
    async fn delivers_queued_frames_whole_and_in_order() {
        let (server, mut client) = duplex(4096);
        // Like TLS, `BufWriter` accepts bytes that reach the client only after a flush.
        let writer = FrameWriter::new(BufWriter::new(server));
        let frames = (0..).map(|index: usize| EncodedFrame(vec![index as u8; 1_007].into()));
        let sent: Vec<_> = frames
            .take_while(|frame| writer.send_unless_closed(frame).is_ok())
            .map(|frame| frame.0)
            .collect();
        assert_eq!(sent.len(), 4096 / 1_007 + MAX_QUEUED_MESSAGES);

        writer.mark_closed();
        writer.send_unless_closed(&EncodedFrame::from_payload("discarded")).unwrap();
        assert!(writer.wait_for_work().await);
        let mut received = Vec::new();
        tokio::try_join!(
            async move { writer.flush_queue().await },
            client.read_to_end(&mut received)
        )
        .unwrap();
        assert!(received == sent.concat());
    }
}
