//! The MCP transport on standard input and output.
//!
//! `rmcp` drops a line that is not JSON in silence. JSON-RPC requires error -32700, which this
//! adapter sends.

use std::io::{self, Write};

use rmcp::model::ErrorData;
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde::de::IgnoredAny;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};

const PIPE_CAPACITY: usize = 64 << 10;

/// Starts the tasks that forward both streams, and returns the server's reader and writer.
pub fn open_transport() -> (DuplexStream, DuplexStream) {
    let (server_input, input_pipe) = duplex(PIPE_CAPACITY);
    let (server_output, output_pipe) = duplex(PIPE_CAPACITY);
    // A task that ends closes its pipe, and the server then stops.
    tokio::spawn(forward_input(input_pipe));
    tokio::spawn(forward_output(output_pipe));
    (server_input, server_output)
}

async fn forward_input(mut server: DuplexStream) -> io::Result<()> {
    let mut input = BufReader::new(tokio::io::stdin());
    let mut is_line_start = true;
    loop {
        let mut line = Vec::new();
        if (&mut input).take(DEFAULT_MAX_LINE_LENGTH as u64).read_until(b'\n', &mut line).await?
            == 0
        {
            return Ok(());
        }
        // An oversized line is forwarded in parts, and `rmcp` refuses it.
        let is_whole_line = is_line_start && line.ends_with(b"\n");
        is_line_start = line.ends_with(b"\n");
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        match serde_json::from_slice::<IgnoredAny>(text) {
            Err(error) if is_whole_line && !text.is_empty() => {
                let error = ErrorData::parse_error(format!("the line is not JSON: {error}"), None);
                write_line(
                    serde_json::json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string(),
                )?;
            }
            _ => server.write_all(&line).await?,
        }
    }
}

async fn forward_output(server: DuplexStream) -> io::Result<()> {
    let mut lines = BufReader::new(server).lines();
    while let Some(line) = lines.next_line().await? {
        write_line(line)?;
    }
    Ok(())
}

/// Holds the lock for a whole line, so that the two tasks never interleave their output.
fn write_line(line: String) -> io::Result<()> {
    tokio::task::block_in_place(|| writeln!(io::stdout().lock(), "{line}"))
}
