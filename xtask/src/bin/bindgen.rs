//! `bindgen WASM DIR NAME` writes the JavaScript bindings of a compiled module. It calls the
//! library behind the `wasm-bindgen` command, so that the lock file keeps its version equal to the
//! crate's.

fn main() -> anyhow::Result<()> {
    let [_, wasm, dir, name] = &std::env::args().collect::<Vec<_>>()[..] else {
        anyhow::bail!("usage: bindgen WASM DIR NAME")
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen
        .input_path(wasm)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true);
    bindgen.remove_name_section(true).remove_producers_section(true).generate(dir)
}
