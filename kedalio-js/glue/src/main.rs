//! Writes a WebAssembly module's JavaScript and types into a folder.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = arguments.as_slice() else {
        return Err("usage: wasm-glue MODULE FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("kedalio").web(true)?.typescript(true);
    bindgen.keep_lld_exports(true).omit_default_module_path(true);
    Ok(bindgen.generate(folder)?)
}
