//! Rate limiting of WebSocket frames. It works on the byte stream, because the WebSocket library
//! consumes continuation frames without reporting them.

use std::io::{self, Cursor};
use std::num::NonZeroU32;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};
use tokio::time::{Sleep, sleep};
use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;

use crate::rate_limiter::{Rate, RateLimiter};

/// Charges one token for each frame that is read, and delays the next read until all are charged. A
/// client can therefore exceed its rate only by the frames in one read buffer.
pub struct FrameThrottle<R> {
    reader: R,
    counter: FrameCounter,
    limiter: RateLimiter,
    uncharged_frame_count: u32,
    delay: Option<Pin<Box<Sleep>>>,
    on_delay: Box<dyn Fn() + Send + Sync>,
}

impl<R> FrameThrottle<R> {
    /// `reader` must be at a frame boundary. `on_delay` is called whenever a read is delayed.
    pub fn new(reader: R, rate: Rate, on_delay: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            reader,
            counter: FrameCounter::default(),
            limiter: RateLimiter::new(rate),
            uncharged_frame_count: 0,
            delay: None,
            on_delay: Box::new(on_delay),
        }
    }

    fn poll_tokens(&mut self, context: &mut Context<'_>) -> Poll<()> {
        while let Some(frame_count) = NonZeroU32::new(self.uncharged_frame_count) {
            if let Some(delay) = &mut self.delay {
                ready!(delay.as_mut().poll(context));
                self.delay = None;
            }
            match self.limiter.try_acquire_batch(frame_count) {
                Ok(charged_count) => self.uncharged_frame_count -= charged_count,
                Err(duration) => {
                    (self.on_delay)();
                    self.delay = Some(Box::pin(sleep(duration)));
                }
            }
        }
        Poll::Ready(())
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for FrameThrottle<R> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        ready!(this.poll_tokens(context));
        let start = buffer.filled().len();
        ready!(Pin::new(&mut this.reader).poll_read(context, buffer))?;
        this.uncharged_frame_count = this.counter.count_frames(&buffer.filled()[start..]);
        Poll::Ready(Ok(()))
    }
}

/// Tracks frame boundaries across reads.
#[derive(Default)]
struct FrameCounter {
    partial_header: Vec<u8>,
    remaining_payload_bytes: u64,
}

impl FrameCounter {
    /// Returns the number of frame headers that end within `bytes`, which are the stream's next
    /// bytes.
    fn count_frames(&mut self, mut bytes: &[u8]) -> u32 {
        let mut frame_count = 0;
        loop {
            let skipped_bytes = self.remaining_payload_bytes.min(bytes.len() as u64);
            self.remaining_payload_bytes -= skipped_bytes;
            let Some((&byte, rest)) = bytes[skipped_bytes as usize..].split_first() else {
                return frame_count;
            };
            bytes = rest;
            self.partial_header.push(byte);
            self.remaining_payload_bytes =
                match FrameHeader::parse(&mut Cursor::new(&self.partial_header)) {
                    Ok(None) => continue,
                    Ok(Some((_, payload_bytes))) => payload_bytes,
                    // The library rejects the same header, after it has handled the frames before
                    // it.
                    Err(_) => 0,
                };
            self.partial_header.clear();
            frame_count += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use futures_util::FutureExt;
    use tokio::io::AsyncReadExt;

    use super::*;

    const EMPTY_CONTINUATION: [u8; 6] = [0x00, 0x80, 0, 0, 0, 0];

    #[test]
    fn counts_frames_for_any_read_size() {
        let mut stream = Vec::new();
        // These lengths cover the three encodings of the length field.
        for payload_bytes in [0, 125, 126, 0, 70_000, 1] {
            let header = FrameHeader { mask: Some([0; 4]), ..FrameHeader::default() };
            header.format(payload_bytes, &mut stream).unwrap();
            stream.resize(stream.len() + payload_bytes as usize, 0);
        }
        for read_size in [1, 2, 5, 13, 2048, stream.len()] {
            let mut counter = FrameCounter::default();
            let frame_count: u32 =
                stream.chunks(read_size).map(|bytes| counter.count_frames(bytes)).sum();
            assert_eq!(frame_count, 6, "read_size = {read_size}");
        }
    }

    #[tokio::test]
    async fn stops_reading_after_burst() {
        let stream = EMPTY_CONTINUATION.repeat(100);
        let mut throttle =
            FrameThrottle::new(&stream[..], Rate::new(10, Duration::from_secs(3600)), || ());
        let mut buffer = EMPTY_CONTINUATION;
        let read_count =
            (0..100).map_while(|_| throttle.read_exact(&mut buffer).now_or_never()).count();
        // The eleventh frame is read before it is charged.
        assert_eq!(read_count, 11);
    }

    #[tokio::test]
    async fn resumes_after_read_larger_than_burst() {
        let stream = EMPTY_CONTINUATION.repeat(100);
        let mut throttle =
            FrameThrottle::new(&stream[..], Rate::new(10, Duration::from_micros(100)), || ());
        let mut received = Vec::new();
        throttle.read_to_end(&mut received).await.unwrap();
        assert_eq!(received, stream);
    }
}
