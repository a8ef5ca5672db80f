//! `bindgen <binary> <folder>` writes the binary's bindings, named `core`, to the folder.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let mut next = || arguments.next().ok_or("usage: bindgen <binary> <folder>");
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(next()?)
        .out_name("core")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_producers_section(true)
        .generate(next()?)?;
    Ok(())
}
