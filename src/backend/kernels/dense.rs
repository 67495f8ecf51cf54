//! What a shader needs to work on small dense blocks.

use crate::backend::description::{Access, Description};
use crate::backend::{Element, Field};

/// A block is inverted again if its unknowns' natural sizes differ by more than about this factor.
pub const MISLEADING_SPREAD: f64 = 16.0;

impl Description {
    /// Defines `SIZE` and all of `dense.wgsl`.
    pub(super) fn dense_blocks(self, size: usize, element: Element) -> Self {
        let (number, least, greatest) = match element {
            Element::F32 => ("f32", f32::MIN_POSITIVE.into(), f32::MAX.into()),
            _ => ("f64", f64::MIN_POSITIVE, f64::MAX),
        };
        self.constant("SIZE", format!("{size}u"))
            .constant("LEAST_PIVOT", format!("{least:e}"))
            .constant("GREATEST_PIVOT", format!("{greatest:e}"))
            .constant("MISLEADING_SPREAD", format!("{MISLEADING_SPREAD:e}"))
            .defines(format!("alias number = {number};\nalias Column = array<{number}, SIZE>;"))
            .defines(unrolled(wgsl!("dense"), "SIZE", size))
    }

    /// Binds a field whose rows are each a `Block` or a `Column`, with `load_NAME` and `store_NAME`.
    pub(super) fn dense(self, name: &'static str, field: Field, access: Access, kind: &str, size: usize) -> Self {
        let (mut loads, mut stores) = (String::new(), String::new());
        for column in 0..field.row.width() {
            let path = if kind == "Block" { format!("[{}]", column / size) } else { String::new() };
            let value = format!("value{path}[{}]", column % size);
            let stored = format!("{name}_data[start + {column}u * TILE]");
            loads += &format!("{value} = {stored}; ");
            stores += &format!("{stored} = {value}; ");
        }
        let start = format!("let start = {name}_index(row, 0u);");
        let mut described = self.binds(name, field, access);
        described.bindings.last_mut().into_iter().for_each(|binding| binding.has_accessors = true);
        let described = described.defines(format!(
            "fn load_{name}(row: u32) -> {kind} {{ {start} var value: {kind}; {loads}return value; }}"
        ));
        match access {
            Access::Read => described,
            _ => described.defines(format!("fn store_{name}(row: u32, value: {kind}) {{ {start} {stores}}}")),
        }
    }
}

/// Writes out each loop from 0 to `bound`. A driver may leave a nest of them rolled, and the arrays out of registers.
pub(super) fn unrolled(source: &str, bound: &str, size: usize) -> String {
    let mut source = source.to_owned();
    let mut end = source.len();
    // From the last, so that inner loops come first.
    while let Some(start) = source[..end].rfind("for (var ") {
        end = start;
        let index = source[start..].split(' ').nth(2).unwrap_or_default();
        let head = format!("for (var {index} = 0u; {index} < {bound}; {index}++) {{");
        let Some(rest) = source[start..].strip_prefix(&head) else { continue };
        let mut depth = 1;
        let closes = |letter| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            depth == 0
        };
        let (body, after) = rest.split_at(rest.find(closes).expect("a loop ends") + 1);
        let copies: String = (0..size).map(|value| format!("{{ const {index} = {value}u; {body}")).collect();
        source = [&source[..start], &copies, after].concat();
    }
    source
}
