//! `cutcard id`

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use cutcard_client::Home;
use cutcard_protocol::{Identity, Name};
use serde_json::json;

use crate::{GlobalArgs, output};

/// An exported identity is one line of 79 characters.
const MAX_FILE_BYTES: u64 = 4096;

/// Show, name, export or import your identity
#[derive(clap::Args)]
#[command(after_help = "Your identity is a key in your home, created on first use. \
    Whoever has its secret can act as you.\n\n\
    Examples:\n  cutcard id\n  cutcard id name Alice\n  cutcard id export --out alice.key")]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print the public key and the name as JSON; not for `export`
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print your public key and your name
    #[command(after_help = "Example:\n  cutcard id show --json")]
    Show,
    /// Set the name that you play and advertise under
    #[command(after_help = "Example:\n  cutcard id name Alice")]
    Name {
        /// Up to 40 characters
        name: Name,
    },
    /// Write your secret key, for another machine or a browser
    #[command(after_help = "Example:\n  cutcard id export --out alice.key")]
    Export {
        /// A new file that only you can read; `-` is standard output
        #[arg(long, value_name = "PATH", default_value = "-")]
        out: PathBuf,
    },
    /// Import an identity; the previous one is saved in your home directory
    #[command(after_help = "Example:\n  cutcard id import alice.key")]
    Import {
        /// The exported file; `-` is standard input
        file: PathBuf,
        /// Replace the identity that this home directory has
        #[arg(long)]
        replace: bool,
    },
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    let home = global.resolve_home()?;
    match args.command.unwrap_or(Command::Show) {
        Command::Show => {}
        Command::Name { name } => home.set_name(&name)?,
        Command::Export { .. } if args.json => {
            bail!("--json prints the public key: use `cutcard id --json`")
        }
        Command::Export { out } => {
            return export_identity(&home.load_identity()?, &out).map(|()| ExitCode::SUCCESS);
        }
        Command::Import { file, replace } => {
            import_identity(&home, &read_identity(&file)?, replace)?
        }
    }
    let id = home.load_identity()?.id();
    let name = home.load_name()?;
    match name {
        _ if args.json => output::print_json(&json!({ "id": id, "name": name }))?,
        Some(name) => output::print_line(format_args!("{id}  {name}"))?,
        None => output::print_line(id)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn export_identity(identity: &Identity, out: &Path) -> anyhow::Result<()> {
    eprintln!("This is your secret key: whoever has it can act as you.");
    if out == Path::new("-") {
        return Ok(output::print_line(identity.export_secret())?);
    }
    // An existing file may be the only copy of another key, or readable by others.
    let write = || -> std::io::Result<()> {
        let path = std::path::absolute(out)?;
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        writeln!(file, "{}", identity.export_secret())?;
        file.as_file().sync_all()?;
        file.persist_noclobber(&path).map(drop).map_err(|failure| failure.error)
    };
    write().with_context(|| format!("cannot write {}", out.display()))
}

fn read_identity(path: &Path) -> anyhow::Result<Identity> {
    // The error for a missing file would print the secret.
    ensure!(
        !path.to_string_lossy().contains(Identity::EXPORT_PREFIX),
        "other users can see arguments: give a file that holds the key, or `-` and paste it"
    );
    let read = || -> anyhow::Result<Identity> {
        let source: Box<dyn Read> = if path == Path::new("-") {
            Box::new(std::io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        Ok(Identity::import_secret(&std::io::read_to_string(source.take(MAX_FILE_BYTES))?)?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn import_identity(home: &Home, identity: &Identity, replace: bool) -> anyhow::Result<()> {
    let current_id = home.set_identity_if_missing(identity)?.id();
    if current_id != identity.id() {
        ensure!(
            replace,
            "this home has the identity {current_id}: use another --home, or --replace"
        );
        eprintln!(
            "Your previous identity is saved in {}",
            home.replace_identity(identity)?.display()
        );
    }
    Ok(())
}
