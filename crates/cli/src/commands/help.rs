//! The top-level `--help`, which lists the commands by purpose.

use std::fmt::Write;

use clap::Command;

/// Each heading, and the names of its commands.
const GROUPS: [(&str, &[&str]); 7] = [
    ("Play", &["play", "table", "id"]),
    ("Bots", &["bot", "arena", "mcp"]),
    ("Ledgers and hand histories", &["verify", "export", "stats", "replay"]),
    ("Hosting", &["serve", "store", "register", "deregister", "list"]),
    ("Cashiers and escrow", &["cashier", "dispute", "escrow"]),
    ("Other poker systems", &["fastpoker", "falken", "pangea", "show"]),
    ("Shell and help", &["completions", "help"]),
];

const HELP_SUMMARY: &str = "Print the help of a command";

/// Replaces the flat list of subcommands in the help of `command`. clap has no headings for them.
pub fn group_subcommands(command: Command) -> Command {
    let header = command.get_styles().get_header();
    let literal = command.get_styles().get_literal();
    let mut groups = String::new();
    for (heading, names) in GROUPS {
        writeln!(groups, "{header}{heading}:{header:#}").expect("a string accepts any write");
        for name in names {
            // clap adds its own `help` command only after this runs.
            let summary = command.find_subcommand(name).and_then(Command::get_about);
            let summary = summary.map_or_else(|| HELP_SUMMARY.to_owned(), ToString::to_string);
            writeln!(groups, "  {literal}{name:13}{literal:#}{summary}")
                .expect("a string accepts any write");
        }
        groups.push('\n');
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{header}Options:{header:#}\n\
         {{options}}{{after-help}}"
    );
    command.help_template(template)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::CommandFactory;

    use super::*;

    #[test]
    fn groups_list_every_command() {
        let mut command = crate::Cli::command();
        command.build();
        let expected: BTreeSet<_> = command.get_subcommands().map(Command::get_name).collect();
        let listed: BTreeSet<_> = GROUPS.iter().flat_map(|(_, names)| *names).copied().collect();
        assert_eq!(listed, expected);
    }
}
