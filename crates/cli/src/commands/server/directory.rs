//! `cutcard register`, `deregister` and `list`: clients of a directory.

use std::process::ExitCode;

use anyhow::{Context, anyhow};
use cutcard_client::cashiers::fetch_table_config;
use cutcard_client::{Home, HostUrl, Link, directory, fetch_host_info};
use cutcard_platform::now_millis;
use cutcard_protocol::directory::{Advert, Listing, MAX_ADVERT_LIFETIME, Offer, Section};
use cutcard_protocol::{Millis, Name};

use crate::runtime::block_on;
use crate::{GlobalArgs, output};

const HOUR: Millis = 60 * 60 * 1000;

/// Advertise your host, your cashier or a table of yours in a directory
#[derive(clap::Args)]
#[command(after_help = "An advertisement expires; register again to renew it. Anyone who sees a \
        table's advertisement has its link.\n\nExamples:\n  \
        cutcard register https://cards.example --table \"$LINK\" --name \"Friday game\"\n  \
        cutcard register https://cards.example --dealer https://mine.example \
        --name \"Ann's room\"")]
pub struct RegisterArgs {
    /// The host that runs the directory
    directory: HostUrl,
    #[command(flatten)]
    subject: SubjectArgs,
    /// The name to list it under [default: the one from `cutcard id name`]
    #[arg(long)]
    name: Option<Name>,
    /// The advertisement's lifetime in hours, up to 720
    #[arg(long, value_name = "N", default_value_t = 24)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_ADVERT_LIFETIME / HOUR))]
    hours: u64,
}

/// Remove your advertisement from a directory
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
        cutcard deregister https://cards.example --table \"$LINK\"")]
pub struct DeregisterArgs {
    /// The host that runs the directory
    directory: HostUrl,
    #[command(flatten)]
    subject: SubjectArgs,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct SubjectArgs {
    /// A host that you run
    #[arg(long, value_name = "HOST_URL")]
    dealer: Option<HostUrl>,
    /// The cashier that runs with this home's identity
    #[arg(long, value_name = "URL")]
    cashier: Option<HostUrl>,
    /// A table that you opened
    #[arg(long, value_name = "LINK")]
    table: Option<Link>,
}

/// List a directory's dealers, cashiers or tables, verifying every advertisement
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cutcard list tables https://cards.example")]
pub struct ListArgs {
    /// The section to list
    section: Section,
    /// The host that runs the directory
    directory: HostUrl,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run_register(args: RegisterArgs, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    let home = global.resolve_home()?;
    let name = args
        .name
        .or(home.load_name()?)
        .context("give the advertisement a --name, or set yours with `cutcard id name`")?;
    let Listing { section, name, url, .. } = block_on(args.subject.publish_advertisement(
        &args.directory,
        &home,
        name,
        args.hours * HOUR,
    ))?;
    let hours = if args.hours == 1 { "an hour".into() } else { format!("{} hours", args.hours) };
    output::print_line(format_args!("Listed among the {section} for {hours}: {name}, {url}"))?;
    Ok(ExitCode::SUCCESS)
}

pub fn run_deregister(args: DeregisterArgs, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    let listing = block_on(args.subject.publish_advertisement(
        &args.directory,
        &global.resolve_home()?,
        "withdrawn".parse()?,
        0,
    ))?;
    output::print_line(format_args!("No longer among the {}: {}", listing.section, listing.url))?;
    Ok(ExitCode::SUCCESS)
}

impl SubjectArgs {
    /// Signs an advertisement of this subject, and publishes it. A `lifetime` of 0 withdraws it.
    async fn publish_advertisement(
        &self,
        directory: &HostUrl,
        home: &Home,
        name: Name,
        lifetime: Millis,
    ) -> anyhow::Result<Listing> {
        let identity = home.load_identity()?;
        let build_advertisement = |author, offer, url: String| Advert {
            author,
            offer,
            name,
            url,
            issued: now_millis(),
            life: lifetime,
        };
        let signed = match self {
            Self { dealer: Some(host), .. } => {
                let info = fetch_host_info(host).await?;
                let url = info.public_url.unwrap_or_else(|| host.to_string());
                directory::request_host_signature(
                    host,
                    build_advertisement(info.id, Offer::Dealer, url),
                    &identity,
                )
                .await?
            }
            Self { cashier: Some(url), .. } => {
                build_advertisement(identity.id(), Offer::Cashier, url.to_string()).sign(&identity)
            }
            Self { table: Some(link), .. } => {
                // The directory's copy is used, so that a table can be withdrawn while its host is
                // down.
                let listed_offer = if lifetime == 0 {
                    directory::find_table_offer(directory, link.table).await?
                } else {
                    None
                };
                let offer = match listed_offer {
                    Some(offer) => offer,
                    None => fetch_table_config(link).await?.as_signed().into(),
                };
                build_advertisement(identity.id(), offer, link.host.to_string()).sign(&identity)
            }
            _ => return Err(anyhow!("name a --dealer, a --cashier or a --table")),
        };
        let listing = signed.verify(now_millis())?;
        directory::publish_advertisement(directory, &signed)
            .await
            .with_context(|| format!("the directory at {directory}"))?;
        Ok(listing)
    }
}

pub fn run_list(args: ListArgs) -> anyhow::Result<ExitCode> {
    let listings =
        block_on(async { Ok(directory::fetch_listings(&args.directory, args.section).await?) })?;
    if args.json {
        output::print_json(&listings)?;
    } else if listings.is_empty() {
        eprintln!("No {} are listed at {}.", args.section, args.directory);
    } else {
        listings.iter().try_for_each(print_listing)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn print_listing(listing: &Listing) -> std::io::Result<()> {
    let description = listing.summary.clone().unwrap_or_else(|| format!("key {}", listing.id));
    output::print_line(format_args!("{}\n  {description}\n  {}", listing.name, listing.url))?;
    listing.warning.map_or(Ok(()), |warning| output::print_line(format_args!("  {warning}")))
}
