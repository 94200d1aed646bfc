//! `--help` and shell completions.

use crate::harness::TestEnvironment;

/// The commands under `path`, itself included, whose help has no example of them.
fn list_commands_without_example(environment: &TestEnvironment, path: &[&str]) -> Vec<String> {
    let help = environment.run("reader", &[path, &["--help"]].concat()).expect_success();
    // Commands are the only indented lines before the options.
    let listing = help.split("Options:").next().unwrap().split("Arguments:").next().unwrap();
    let below = listing
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split_once("  "))
        .map(|(name, _)| name)
        .filter(|name| !name.is_empty() && *name != "help");
    let command = [&["cutcard"], path].concat().join(" ");
    let shown = help.split_once("Example").is_some_and(|(_, examples)| examples.contains(&command));
    let lacking = below
        .flat_map(|name| list_commands_without_example(environment, &[path, &[name]].concat()));
    lacking.chain((!shown).then_some(command)).collect()
}

#[test]
fn every_command_help_has_example() {
    assert_eq!(list_commands_without_example(&TestEnvironment::new(), &[]), [""; 0]);
}

#[test]
fn bash_completes_subcommand() {
    let environment = TestEnvironment::new();
    let script = environment.run("reader", &["completions", "bash"]).expect_success();
    let completion_call = "COMP_WORDS=(cutcard table sett); COMP_CWORD=2; \
        _cutcard cutcard sett table; echo \"${COMPREPLY[@]}\"";
    std::fs::write(environment.resolve_path("try.sh"), format!("{script}\n{completion_call}"))
        .unwrap();
    assert_eq!(
        environment
            .spawn_command(std::process::Command::new("bash").arg("try.sh"))
            .wait_for_exit()
            .expect_success(),
        "settle"
    );
}

#[test]
fn groups_commands_by_purpose() {
    let help = TestEnvironment::new().run("reader", &["--help"]).expect_success();
    assert!(help.contains("Bots:\n  bot  "), "{help}");
}
