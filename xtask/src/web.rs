//! Builds, lints and tests the web client, and detects when its committed bundle is stale.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use sha2::{Digest, Sha256};

use crate::shell::{build_command, get_workspace_root, run};

const TARGET: &str = "wasm32-unknown-unknown";

/// Holds the hash of the sources from which the bundle beside it was built.
const SOURCES_HASH_FILE: &str = "crates/host/page/sources.sha256";

/// The TypeScript types that are generated from Rust, relative to `web`.
const TYPES_FILE: &str = "src/core/types.ts";

/// The bundle's sources outside the crates' `src` directories. `web/src` includes [`TYPES_FILE`].
const WEB_SOURCES: [&str; 6] = [
    "web/src",
    "web/build.ts",
    "web/package-lock.json",
    "crates/chains/contracts/Escrow.json",
    "crates/wasm/examples",
    "crates/wasm/profile.toml",
];

/// The crates that become WebAssembly modules.
const PACKAGES: &str = "-p cutcard-wasm -p cutcard-wallet";

/// Regenerates the TypeScript types, and builds the web client into `crates/host/page`.
pub fn rebuild_bundle() -> anyhow::Result<()> {
    run(&mut build_npm_command("ci --no-audit --no-fund"))?;
    generate_types()?;
    // Hashing before the build leaves the bundle stale if a source changes meanwhile.
    let sources_hash = compute_sources_hash()?;
    build_wasm_modules()?;
    generate_glue()?;
    run(&mut build_npm_command("run build"))?;
    Ok(fs::write(get_workspace_root().join(SOURCES_HASH_FILE), sources_hash)?)
}

fn generate_types() -> anyhow::Result<()> {
    // `--workspace` selects the same features as `cargo test`, so its dependencies are reused.
    run(&mut build_command(
        "cargo",
        "build --workspace --features cutcard-wasm/typescript --example generate_typescript \
         --target-dir target",
    ))?;
    let generator = get_workspace_root().join("target/debug/examples/generate_typescript");
    let declarations = capture_output(&mut build_command(generator, ""))?;
    fs::write(get_workspace_root().join("web").join(TYPES_FILE), declarations)?;
    run(&mut build_npm_command(&format!("exec -- prettier --write {TYPES_FILE}")))
}

fn build_wasm_modules() -> anyhow::Result<()> {
    let library_directory = capture_output(&mut build_command(
        "rustc",
        &format!("--print target-libdir --target {TARGET}"),
    ))?;
    if !Path::new(library_directory.trim()).exists() {
        run(&mut build_command("rustup", &format!("target add {TARGET}")))?;
    }
    // Panic messages name source files, and must not name the builder's directories.
    let cargo_home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let cargo_home = cargo_home
        .or(std::env::home_dir().map(|home| home.join(".cargo")))
        .context("neither CARGO_HOME nor a home directory is set")?;
    let mut flags = vec!["-Ctarget-feature=+simd128".to_owned()];
    for registry in fs::read_dir(cargo_home.join("registry/src"))? {
        flags.push(format!("--remap-path-prefix={}=registry", registry?.path().display()));
    }
    let build = format!(
        "build {PACKAGES} --target {TARGET} --config crates/wasm/profile.toml --profile web"
    );
    run(build_command("cargo", &build)
        .args(["--target-dir", "target"])
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")))
}

/// Writes the JavaScript bindings of each module to `target/glue`.
fn generate_glue() -> anyhow::Result<()> {
    for (module, name, types) in
        [("wasm", "core", "web/glue.d.ts"), ("wallet", "wallet", "web/wallet-glue.d.ts")]
    {
        let files = format!("target/{TARGET}/web/cutcard_{module}.wasm target/glue {name}");
        run(&mut build_command(
            "cargo",
            &format!("run -p xtask --features bindgen --bin bindgen {files}"),
        ))?;
        // The types are committed, so that `tsc` runs without a WebAssembly build.
        fs::copy(
            get_workspace_root().join(format!("target/glue/{name}.d.ts")),
            get_workspace_root().join(types),
        )?;
    }
    Ok(())
}

/// Fails if the bundle or the generated types were built from other sources than the current ones.
pub fn check_bundle() -> anyhow::Result<()> {
    let is_current = fs::read_to_string(get_workspace_root().join(SOURCES_HASH_FILE))?
        == compute_sources_hash()?;
    ensure!(is_current, "the bundle in crates/host/page is stale: run `cargo xtask web`");
    Ok(())
}

/// Runs prettier and oxlint on all TypeScript, and `tsc` on the web client and the scripts.
pub fn run_lints() -> anyhow::Result<()> {
    // The type checker reads the declarations of the packages that the benchmarks import.
    for directory in ["web", "bench/js-sha3", "bench/viem"] {
        run(build_npm_command("ci --no-audit --no-fund")
            .current_dir(get_workspace_root().join(directory)))?;
    }
    run(&mut build_npm_command("run lint"))
}

/// Runs the browser tests against the debug binary and examples that `cargo test` has built.
pub fn run_tests() -> anyhow::Result<()> {
    install_chromium()?;
    run(&mut build_npm_command("test"))
}

/// Installs Debian's Chromium, unless there is a browser to test with.
pub fn install_chromium() -> anyhow::Result<()> {
    if build_command("node", "web/tests/chromium.ts")
        .output()
        .is_ok_and(|output| !output.status.success())
    {
        let install = || {
            run(&mut build_command("apt-get", "update"))?;
            run(&mut build_command(
                "apt-get",
                "install --yes --no-install-recommends chromium fonts-liberation",
            ))
        };
        install().context(
            "install Chromium or Chrome, and put it on PATH or name it in CUTCARD_CHROMIUM",
        )?;
    }
    Ok(())
}

fn build_npm_command(arguments: &str) -> Command {
    let mut npm = build_command("npm", arguments);
    npm.current_dir(get_workspace_root().join("web"));
    npm
}

fn capture_output(command: &mut Command) -> anyhow::Result<String> {
    let output = command.output()?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// Hashes [`WEB_SOURCES`], the sources of the workspace's crates in the WebAssembly modules, and
/// the versions of all other crates in them.
fn compute_sources_hash() -> anyhow::Result<String> {
    let tree = format!(
        "tree {PACKAGES} --target {TARGET} --edges normal,no-proc-macro --prefix none --no-dedupe"
    );
    let mut hash = Sha256::new();
    let mut files = BTreeSet::new();
    let mut sources: Vec<PathBuf> = WEB_SOURCES.map(PathBuf::from).into();
    for line in capture_output(&mut build_command("cargo", &tree))?.lines().collect::<BTreeSet<_>>()
    {
        let package = line.split(" (").next().unwrap_or(line);
        hash.update(format!("{package}\n"));
        if let Some((directory, _)) =
            package.strip_prefix("cutcard-").and_then(|rest| rest.split_once(' '))
        {
            sources.extend(
                ["src", "Cargo.toml"].map(|part| Path::new("crates").join(directory).join(part)),
            );
        }
    }
    while let Some(path) = sources.pop() {
        if get_workspace_root().join(&path).is_dir() {
            let names = fs::read_dir(get_workspace_root().join(&path))?
                .flatten()
                .map(|entry| entry.file_name());
            sources.extend(
                names
                    .filter(|name| !name.to_string_lossy().starts_with('.'))
                    .map(|name| path.join(name)),
            );
        } else {
            files.insert(path.to_string_lossy().replace('\\', "/"));
        }
    }
    for file in files {
        let text = fs::read_to_string(get_workspace_root().join(&file))
            .with_context(|| format!("cannot read {file}"))?;
        hash.update(format!("{file}\0{}\0", text.replace("\r\n", "\n")));
    }
    Ok(hex::encode(hash.finalize()))
}
