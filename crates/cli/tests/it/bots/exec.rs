//! Programs as bots: the protocol, its schema, and programs that misbehave.

use std::fs;

use serde_json::Value;

use super::{build_python_command, get_example_command, get_repository_path, run_arena};
use crate::harness::{TestEnvironment, wait_until};

/// Writes a Python bot that runs `body` for each turn, and returns its shell command.
pub fn write_bot_script(environment: &TestEnvironment, name: &str, body: &str) -> String {
    let preamble = "import json, os, random, sys, time\n\
        def reply(**decision): print(json.dumps({'id': turn['id'], **decision}), flush=True)\n\
        def call_or_show(): reply(action='call' if turn['ask']['type'] == 'bet' else 'show')\n\
        for line in sys.stdin:\n turn = json.loads(line)\n \
        if turn['type'] == 'seed': random.seed(turn['seed'])\n \
        if turn['type'] != 'turn': continue\n";
    let body: String = body.lines().map(|line| format!(" {}\n", line.trim())).collect();
    fs::write(environment.resolve_path(name), format!("{preamble}{body}")).unwrap();
    format!("python3 {name}")
}

const HEADS_UP_ARGS: &str = "--deal plain --seats 2 --strategy call --hands 12 --seed 1";

/// Returns the first bot's net chips and fault count.
fn get_net_and_faults(report: &Value) -> (i64, u64) {
    (report["pooled"][0]["net"].as_i64().unwrap(), report["pooled"][0]["faults"].as_u64().unwrap())
}

#[test]
fn messages_match_published_schema() {
    let environment = TestEnvironment::new();
    let published = get_repository_path("docs/reference/bot.schema.json");
    let schema = environment.run("home", &["bot", "--schema"]).expect_success();
    assert!(
        schema == fs::read_to_string(&published).unwrap().trim(),
        "run `cutcard bot --schema > {published}`"
    );

    let logged_command = format!("tee -a ToBot | {} | tee -a FromBot", get_example_command());
    for flags in
        ["--deal plain --game holdem,stud,draw --hands 60 --stack 6 --run-it-twice", "--hands 12"]
    {
        let report = run_arena(
            &environment,
            &format!("{flags} --seats 2 --strategy random --seed 2"),
            &[&logged_command],
        )
        .parse_json();
        assert_eq!(get_net_and_faults(&report).1, 0);
    }
    let sent_lines = fs::read_to_string(environment.resolve_path("ToBot")).unwrap();
    assert!(sent_lines.starts_with("{\"type\":\"hello\",\"version\":1}\n"));
    for kind in ["seed", "end", "bet", "discard", "run_twice", "showdown", "offer"] {
        assert!(sent_lines.contains(&format!("{{\"type\":\"{kind}\"")), "no {kind}");
    }
    let check = "import json, jsonschema, sys\n\
        for side in 'ToBot', 'FromBot':\n \
        schema = {'$defs': json.load(open(sys.argv[1]))['$defs'], '$ref': '#/$defs/' + side}\n \
        validator = jsonschema.Draft202012Validator(schema)\n \
        for line in open(side): validator.validate(json.loads(line))\n \
        assert not validator.is_valid({'id': 1, 'type': 'turn', 'action': 'raise'})";
    environment
        .spawn_command(build_python_command().args(["-c", check, &published]))
        .wait_for_exit()
        .expect_success();
}

#[test]
fn rejected_decision_can_be_retried() {
    let environment = TestEnvironment::new();
    let retrying_body = "if not turn['refused']: reply(action='raise', to=1)
        elif 'below the minimum' in turn['refused']: reply(action='discard', slots=[])
        elif 'must be' in turn['refused']: print('thinking', flush=True)
        elif '`thinking` is not a decision' in turn['refused']: call_or_show()
        else: sys.exit(turn['refused'])";

    for deal in ["plain", "sealed"] {
        let flags = format!("--deal {deal} --seats 2 --strategy call --hands 3 --seed 1 --out out");
        let [outcome, baseline] = [retrying_body, "call_or_show()"].map(|body| {
            run_arena(&environment, &flags, &[&write_bot_script(&environment, "a.py", body)])
        });
        assert!(
            outcome.stderr.contains("hand 1, a.py: its answer was refused: raise to 1 is below"),
            "{outcome:#?}"
        );
        assert!(!outcome.stderr.contains("checks or folds"), "{outcome:#?}");
        assert_eq!(
            get_net_and_faults(&outcome.parse_json()).0,
            get_net_and_faults(&baseline.parse_json()).0
        );
    }
}

#[test]
fn faulty_program_checks_or_folds() {
    let environment = TestEnvironment::new();
    let check_fold_body = "reply(action='show' if turn['ask']['type'] != 'bet' \
        else 'fold' if turn['ask']['call'] else 'call')";
    let (check_fold_net, _) = get_net_and_faults(
        &run_arena(
            &environment,
            HEADS_UP_ARGS,
            &[&write_bot_script(&environment, "check_fold.py", check_fold_body)],
        )
        .parse_json(),
    );
    let illegal_program =
        write_bot_script(&environment, "illegal.py", "reply(action='raise', to=10**9)");
    for (program, turn_timeout, fault) in [
        ("exit 7", 200, "it crashed (exit status: 7)"),
        ("no-such-program", 200, "it crashed (exit status: 127)"),
        ("sleep 600 & echo $! > pid; wait", 1, "exceeded the turn timeout"),
        ("yes", 200, "`y` is not a decision"),
        ("yes ''", 200, "too much output"),
        (r#"yes '{"id":0,"action":"call"}'"#, 200, "too much output"),
        ("cat /dev/zero", 200, "too much output"),
        (&illegal_program, 200, "above the player's all-in"),
    ] {
        let outcome =
            run_arena(&environment, &format!("{HEADS_UP_ARGS} --clock {turn_timeout}"), &[program]);
        // Illegal answers forfeit only their turn; every other fault here disables the program.
        outcome.assert_exit(i32::from(program != illegal_program), fault);
        let (net, faults) = get_net_and_faults(&outcome.parse_json());
        assert_eq!(net, check_fold_net, "{program}: {outcome:#?}");
        assert!(faults >= 3, "{program}: {outcome:#?}");
        assert!(outcome.stderr.lines().count() < 20, "{program}: {outcome:#?}");
    }
    let pid = fs::read_to_string(environment.resolve_path("pid")).unwrap();
    wait_until("the hung program's child to die", || {
        let status = fs::read_to_string(format!("/proc/{}/status", pid.trim())).unwrap_or_default();
        (!status.contains("(sleeping)")).then_some(())
    });
}

#[test]
fn disabled_program_fails_run() {
    let environment = TestEnvironment::new();
    let flags = format!("arena {HEADS_UP_ARGS} --exec");
    let outcome =
        environment.run("home", &Vec::from_iter(flags.split(' ').chain(["python3 missing.py"])));
    outcome.assert_exit(1, "bot was disabled");
    let rows: Vec<Vec<_>> = outcome
        .stdout
        .lines()
        .skip(2)
        .map(|row| row.split_whitespace().skip(1).collect())
        .collect();
    assert_eq!(rows[0], ["bb/100", "±95%", "Faults", "Bot"]);
    assert_eq!(rows[1], ["-", "-", "3", "bot", "(disabled)"]);
}

#[test]
fn program_without_any_answer_fails_short_run() {
    let outcome = run_arena(
        &TestEnvironment::new(),
        "--deal plain --seats 2 --strategy call --hands 1",
        &["exit 7"],
    );
    assert_eq!(outcome.exit_code, Some(1), "{outcome:#?}");
    assert_eq!(outcome.parse_json()["pooled"][0]["disabled"], true);
}

#[test]
fn accepts_whole_valued_raise() {
    let environment = TestEnvironment::new();
    let body =
        "if turn['ask'].get('raise'): reply(action='raise', to=float(turn['ask']['raise']['min']))
        else: call_or_show()";
    let report =
        run_arena(&environment, HEADS_UP_ARGS, &[&write_bot_script(&environment, "a.py", body)])
            .parse_json();
    assert_eq!(report["pooled"][0]["faults"], 0);
}

#[test]
fn refuses_fractional_raise_without_disabling() {
    let environment = TestEnvironment::new();
    let outcome = run_arena(
        &environment,
        HEADS_UP_ARGS,
        &[&write_bot_script(&environment, "a.py", "reply(action='raise', to=4.5)")],
    );
    outcome.assert_exit(0, "`to` must be a whole number, not 4.5");
    assert_eq!(outcome.parse_json()["pooled"][0]["disabled"], false);
}

#[test]
fn restarts_program_and_ignores_stale_reply() {
    let environment = TestEnvironment::new();
    let body = "if not os.path.exists('once'): open('once', 'w'); sys.exit(3)
        call_or_show()
        reply(action='fold')";
    let outcome = run_arena(
        &environment,
        &format!("{HEADS_UP_ARGS} --out h.phhs"),
        &[&write_bot_script(&environment, "a.py", body)],
    );
    assert_eq!(get_net_and_faults(&outcome.parse_json()).1, 1, "{outcome:#?}");
    assert!(!fs::read_to_string(environment.resolve_path("h.phhs")).unwrap().contains(" f'"));
}

#[test]
fn seeded_program_ignores_thread_count() {
    let environment = TestEnvironment::new();
    let randomized_program = write_bot_script(
        &environment,
        "a.py",
        "reply(action='fold') if random.random() < 0.4 else call_or_show()",
    );
    let flags = |threads| {
        format!("--deal plain --seats 2 --strategy call --hands 300 --seed 1 --threads {threads}")
    };
    assert_eq!(
        run_arena(&environment, &flags(1), &[&randomized_program]).expect_success(),
        run_arena(&environment, &flags(3), &[&randomized_program]).expect_success()
    );
}

#[test]
fn bot_name_omits_command_secrets() {
    let environment = TestEnvironment::new();
    let program = format!(
        "KEY=hunter2 {} --token hunter2",
        write_bot_script(&environment, "a.py", "call_or_show()")
    );
    assert_eq!(
        run_arena(&environment, HEADS_UP_ARGS, &[&program]).parse_json()["bots"][0]["name"],
        "a.py"
    );
}
