//! `cutcard mcp`

use std::process::ExitCode;

use cutcard_client::HostUrl;

use crate::GlobalArgs;
use crate::runtime::{block_on, listen_for_interrupt};

/// Run a Model Context Protocol server, through which a language model plays
#[derive(clap::Args)]
#[command(after_help = "The model plays under a bot's identity. \
    You own any table that it opens.\n\n\
    Example, with `cutcard mcp` in an MCP client's settings:\n  \
    {\"mcpServers\": {\"cutcard\": {\"command\": \"cutcard\", \"args\": [\"mcp\"]}}}")]
pub struct Args {
    /// A host whose directory of tables the model is shown
    #[arg(long, value_name = "HOST_URL")]
    directory: Option<HostUrl>,
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    let home = global.resolve_home()?;
    let stop = listen_for_interrupt()?;
    block_on(async { Ok(cutcard_mcp::serve_stdio(home, args.directory, stop).await?) })?;
    Ok(ExitCode::SUCCESS)
}
