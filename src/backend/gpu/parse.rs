//! Reads WGSL into naga's form of it, and checks it.

use naga::Module;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

/// The error is the compiler's report.
pub fn parsed(source: &str) -> Result<(Module, ModuleInfo), String> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let checked = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    checked.map(|info| (module, info)).map_err(|error| error.emit_to_string(source))
}
