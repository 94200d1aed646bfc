//! The ledger file: magic, format version, header, closed pages, an optional open page, trailer.

pub mod audit;
mod error;
pub mod fork;
mod format;
mod frame;
mod page;
mod reader;
mod signatures;
mod writer;

pub use self::error::{FramingError, ReadError};
pub use self::frame::{FrameKind, Header, MAX_FRAME_BYTES};
pub use self::page::{OpenPage, Page};
pub use self::reader::FrameReader;
pub use self::signatures::{SignedLogHash, Trailer};
pub use self::writer::{
    LedgerEncoder, encode_end, encode_excerpt, encode_page_frame, encode_start,
};
