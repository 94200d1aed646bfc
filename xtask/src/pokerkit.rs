//! `cargo xtask pokerkit`: checks the rules and the exports against PokerKit, an independent
//! implementation.

use std::path::Path;

use anyhow::{Context, ensure};

use crate::shell::{build_command, get_workspace_root, run};

/// The pip requirement for PokerKit.
pub const POKERKIT_REQUIREMENT: &str = "pokerkit==0.7.7";

const PYTHON: &str = "target/pokerkit/bin/python";
const CUTCARD: &str = "target/debug/cutcard";
const OUTPUT_DIRECTORY: &str = "target/pokerkit/hands";
const HAND_COUNT: usize = 100;

/// The games that PHH defines, which are the ones that PokerKit reads.
const PHH_GAMES: &str = "NT FT NS PO FO/8 F7S F7S/8 FR N2L1D F2L3D FB";
const EXTENSION_GAMES: &str = "PT NO FO PO/8 N7S P7S N5D P5D F5D";

/// Installs PokerKit into a dedicated virtual environment.
pub fn install_pokerkit() -> anyhow::Result<()> {
    crate::shell::create_python_environment("target/pokerkit", POKERKIT_REQUIREMENT)
}

/// Replays a `.phhs` file in PokerKit, and compares the stacks with those that it records.
pub fn replay_file(path: &Path) -> anyhow::Result<()> {
    install_pokerkit()?;
    let path = path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?;
    run(build_command(get_workspace_root().join(PYTHON), "xtask/pokerkit/oracle.py phh").arg(path))
}

/// For each game, plays sealed hands, verifies them, and replays both exports here and in PokerKit.
pub fn check_all_games() -> anyhow::Result<()> {
    install_pokerkit()?;
    run(&mut build_command("cargo", "build --package cutcard --locked"))?;
    if get_workspace_root().join(OUTPUT_DIRECTORY).exists() {
        std::fs::remove_dir_all(get_workspace_root().join(OUTPUT_DIRECTORY))?;
    }
    std::fs::create_dir_all(get_workspace_root().join(OUTPUT_DIRECTORY))?;
    let run_oracle = |arguments: String| {
        run(&mut build_command(
            get_workspace_root().join(PYTHON),
            &format!("xtask/pokerkit/oracle.py {arguments}"),
        ))
    };
    for game in PHH_GAMES.split(' ').chain(EXTENSION_GAMES.split(' ')) {
        let stem = format!("{OUTPUT_DIRECTORY}/{}", game.replace('/', ""));
        // Two seats are few enough for the deck to last through three draws.
        let seats = if ["F2L3D", "FB"].contains(&game) { 2 } else { 4 };
        let bots = "--strategy random --strategy call --strategy random --strategy tight"
            .split(' ')
            .take(2 * seats);
        let bots = bots.collect::<Vec<_>>().join(" ");
        run_cutcard(&format!(
            "arena --deal sealed --game {game} --seats {seats} --hands {HAND_COUNT} {bots} \
             --out {stem}.ledger"
        ))?;
        let audit: serde_json::Value =
            serde_json::from_str(&run_cutcard(&format!("verify --json {stem}.ledger"))?)?;
        ensure!(
            audit["verdict"] == "valid" && audit["hands"] == HAND_COUNT,
            "the audit of {game} gave {audit}"
        );
        let stacks = replay_export(&stem, "phh", "phhs")?;
        ensure!(
            stacks == replay_export(&stem, "pokerstars", "txt")?,
            "the two exports of {game} differ"
        );
        println!(
            "{game}: {HAND_COUNT} sealed hands verify, and both exports replay to the same stacks"
        );
        if PHH_GAMES.split(' ').any(|code| code == game) {
            run_oracle(format!("phh {stem}.phhs"))?;
        }
        if game == "NT" {
            run_oracle(format!("pokerstars {stem}.txt {stem}.phhs"))?;
        }
    }
    Ok(())
}

/// Exports the ledger at `stem`, replays the export, and returns each hand's stacks. Fails unless
/// each hand reaches its recorded result.
fn replay_export(
    stem: &str,
    format: &str,
    extension: &str,
) -> anyhow::Result<Vec<serde_json::Value>> {
    run_cutcard(&format!("export {stem}.ledger --format {format} --out {stem}.{extension}"))?;
    let lines = run_cutcard(&format!("replay --json {stem}.{extension}"))?;
    ensure!(
        lines.lines().count() == HAND_COUNT,
        "{stem}.{extension} does not hold {HAND_COUNT} hands"
    );
    lines
        .lines()
        .map(|line| Ok(serde_json::from_str::<serde_json::Value>(line)?["stacks"].take()))
        .collect()
}

/// Runs `cutcard` with a dedicated data directory, and returns its standard output.
fn run_cutcard(arguments: &str) -> anyhow::Result<String> {
    let output = build_command(get_workspace_root().join(CUTCARD), arguments)
        .env("CUTCARD_HOME", format!("{OUTPUT_DIRECTORY}/home"))
        .output()?;
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    ensure!(
        output.status.success(),
        "`cutcard {arguments}` failed ({}):\n{stdout}{stderr}",
        output.status
    );
    Ok(stdout)
}
