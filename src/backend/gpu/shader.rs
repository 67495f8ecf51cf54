//! Assembles a kernel's shader: a prelude made from its description, and then its files of WGSL.
//!
//! For a field bound as `name`, the prelude has `load_name(row)` and `store_name(row, value)`, the types
//! `name_row` and `name_element`, and for single numbers `name_data[name_index(row, column)]`. In
//! [quads](Storage::Quads), such a column has four numbers.

use naga::valid::ModuleInfo;

use super::Features;
use super::aliases::written_out;
use super::atomics::atomic_add;
use super::double_single::{self, ENABLE_F64};
use super::parse::parsed;
use super::unroll::unrolled;
use crate::backend::description::{Access, Binding, Description, Parameter};
use crate::backend::{Element, Storage, TILE, WORKGROUP, Widths};
use crate::math::Row;
use crate::{Error, InputError};

pub fn source(description: &Description, widths: Widths, features: Features) -> Result<String, Error> {
    let has_f64 = widths.real == Element::F64 || description.bindings.iter().any(|it| it.field.element == Element::F64);
    // A caller's lines keep their numbers in the compiler's reports.
    let (enable, foreign) = (if has_f64 { ENABLE_F64 } else { "" }, description.foreign.as_deref());
    let mut lines = vec![format!("alias real = {};\nalias narrow = {};", scalar(widths.real), scalar(widths.narrow))];
    lines.push(format!("const IS_F64 = {};", widths.real == Element::F64));
    let refines = [widths.real, widths.narrow].map(|it| it == Element::F64 && !widths.is_double_single);
    lines.push(format!("const REAL_IS_REFINED = {};\nconst NARROW_IS_REFINED = {};", refines[0], refines[1]));
    lines.push(format!("const TILE = {TILE}u;\nconst WORKGROUP = {WORKGROUP}u;"));

    let member = |&(name, parameter): &(&str, Parameter)| match parameter {
        Parameter::Count(_) => format!("{name}: u32, "),
        Parameter::Real(_) => format!("{name}: real, "),
    };
    let members: String = description.parameters.iter().map(member).collect();
    lines.push(format!("struct Parameters {{ threads: u32, {members}}}"));
    lines.push("@group(0) @binding(0) var<uniform> parameters: Parameters;".to_owned());
    for (index, binding) in (1..).zip(&description.bindings) {
        declare(index, binding, features, description.whole_numbers, &mut lines);
    }
    for &(name, row) in &description.absent {
        let element = match row {
            Row::Pair => "u32",
            Row::Vector => "narrow",
            Row::Numbers(_) => "f32",
            _ => "real",
        };
        let row = row_type(row, element);
        lines.push(format!("alias {name}_row = {row};"));
        lines.push(format!("fn load_{name}(row: u32) -> {row} {{ return {row}(); }}"));
        lines.push(format!("fn store_{name}(row: u32, value: {row}) {{}}"));
    }

    lines.extend(description.definitions.iter().cloned());
    let entry = match description.is_cooperative {
        true => wgsl!("backend/gpu/shader/workgroups"),
        false => wgsl!("backend/gpu/shader/threads"),
    };
    lines.extend([wgsl!("backend/gpu/shader"), entry].iter().chain(&description.sources).map(|&it| it.to_owned()));
    let own = unrolled(&lines.join("\n"), &description.loop_bounds)
        .map_err(|fault| Error::Device(format!("in the shader `{}`, {fault}", description.name)))?;
    Ok(format!("{enable}{}\n{own}", foreign.unwrap_or_default()))
}

/// A [`source`] as wgpu gets it. The error is the compiler's report.
pub fn finished(source: &str, widths: Widths) -> Result<String, String> {
    let plain = written_out(source);
    if widths.is_double_single { double_single::rewritten(&plain, widths.is_fused) } else { Ok(plain) }
}

/// Checks a shader on the host. One that the device refuses would fail all later work on that device, which a mistake
/// in a caller's own WGSL must not do.
pub fn validate(source: &str) -> Result<(naga::Module, ModuleInfo), InputError> {
    parsed(source).map_err(|report| InputError::new(format!("the WGSL does not compile: {}", report.trim_end())))
}

/// Adds the WGSL of one binding: its buffer, its index function and, where they apply, its row accessors.
fn declare(
    index: usize,
    &Binding { name, field, access, has_accessors, .. }: &Binding,
    features: Features,
    whole_numbers: bool,
    lines: &mut Vec<String>,
) {
    let element = match (access, field.element) {
        (Access::Atomic, Element::U32) => "atomic<u32>",
        (Access::Atomic, sum) => {
            lines.push(atomic_add(sum, features).to_owned());
            "AtomicSum"
        }
        _ if field.storage == Storage::Quads => "vec4<f32>",
        (_, element) => scalar(element),
    };
    let mode = if access == Access::Read { "read" } else { "read_write" };
    let width = field.words();
    let row = if field.element == Element::F16 { Row::Numbers(width) } else { field.row };
    lines.push(format!("alias {name}_element = {element};"));
    lines.push(format!("@group(0) @binding({index}) var<storage, {mode}> {name}_data: array<{name}_element>;"));
    let (start, stride) = match field.storage {
        Storage::Tiles => (format!("row_start(row, {width}u)"), TILE),
        Storage::Rows => (format!("row * {width}u"), 1),
        Storage::Quads => (format!("row * {}u", width / 4), 1),
    };
    lines.push(format!("fn {name}_index(row: u32, column: u32) -> u32 {{ return {start} + column * {stride}u; }}"));
    if has_accessors
        || access == Access::Atomic
        || field.element == Element::I64
        || (matches!(field.row, Row::Numbers(_)) && field.storage != Storage::Rows && !whole_numbers)
    {
        return;
    }

    // Written out member by member, so that no row ever sits in an indexed array, and out of registers.
    let (mut loads, mut stores) = (String::new(), String::new());
    for (column, path) in paths(row).iter().enumerate() {
        let stored = format!("{name}_data[start + {}u]", column * stride);
        loads += &format!("value{path} = {stored}; ");
        stores += &format!("{stored} = value{path}; ");
    }
    let start = format!("let start = {start};");
    lines.push(format!("alias {name}_row = {};", row_type(row, element)));
    lines.push(format!(
        "fn load_{name}(row: u32) -> {name}_row {{ {start} var value: {name}_row; {loads}return value; }}"
    ));
    if access != Access::Read {
        lines.push(format!("fn store_{name}(row: u32, value: {name}_row) {{ {start} {stores}}}"));
    }
}

fn scalar(element: Element) -> &'static str {
    match element {
        Element::F32 => "f32",
        Element::F64 => "f64",
        Element::F16 | Element::U32 => "u32",
        Element::I64 => "vec2<u32>",
    }
}

fn row_type(row: Row, element: &str) -> String {
    match row {
        Row::Scalar => element.to_owned(),
        Row::Pair => format!("vec2<{element}>"),
        Row::Vector => format!("vec3<{element}>"),
        Row::Matrix => format!("mat3x3<{element}>"),
        Row::Numbers(count) => format!("array<{element}, {count}>"),
        Row::Array(&item, count) => format!("array<{}, {count}>", row_type(item, element)),
        Row::Struct(name, _) => name.to_owned(),
        Row::Leading(&whole, _) => row_type(whole, element),
    }
}

/// How to select each number of a row.
fn paths(row: Row) -> Vec<String> {
    let items = |item, count| (0..count).map(|i| (format!("[{i}]"), item)).collect();
    let parts: Vec<_> = match row {
        Row::Scalar => return vec![String::new()],
        Row::Leading(&whole, count) => return paths(whole)[..count].to_vec(),
        Row::Pair | Row::Vector => {
            [".x", ".y", ".z"][..row.width()].iter().map(|&it| (it.into(), Row::Scalar)).collect()
        }
        Row::Matrix => items(Row::Vector, 3),
        Row::Numbers(count) => items(Row::Scalar, count),
        Row::Array(&item, count) => items(item, count),
        Row::Struct(_, members) => members.iter().map(|&(name, member)| (format!(".{name}"), member)).collect(),
    };
    parts.iter().flat_map(|(name, part)| paths(*part).into_iter().map(move |path| format!("{name}{path}"))).collect()
}
