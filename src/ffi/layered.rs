//! The Smagorinsky viscosity of a layered mesh.

use std::ffi::c_int;

use super::guard::guard;
use super::handle::{Handle, NewHandle, Object, create, read, write};
use super::pointers::Buffer;
use crate::layered::{Length, Mixing, Smagorinsky, Weights};

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_weights_new(
    edges: usize,
    edge_counts: *const u32,
    cells: usize,
    cell_edges: *const u32,
    cell_edges_count: usize,
    a: *const f64,
    a_count: usize,
    b: *const f64,
    b_count: usize,
    out: NewHandle,
) -> c_int {
    create(out, || {
        // SAFETY: the caller gives each buffer's count.
        let (edge_counts, cell_edges, a, b) = unsafe {
            (
                Buffer::new("edge_counts", edge_counts, cells)?.list(),
                Buffer::new("cell_edges", cell_edges, cell_edges_count)?.in_rows(cells)?,
                Buffer::new("a", a, a_count)?.in_rows(cells)?,
                Buffer::new("b", b, b_count)?.in_rows(cells)?,
            )
        };
        Weights::new(edges, edge_counts, cell_edges, a, b).map(Object::new)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_weights_planar(
    nodes: *const f64,
    nodes_count: usize,
    edge_nodes: *const u32,
    edge_nodes_count: usize,
    edge_counts: *const u32,
    cells: usize,
    cell_edges: *const u32,
    cell_edges_count: usize,
    out: NewHandle,
) -> c_int {
    create(out, || {
        // SAFETY: the caller gives each buffer's count.
        let (nodes, edge_nodes, edge_counts, cell_edges) = unsafe {
            (
                Buffer::new("nodes", nodes, nodes_count)?.rows_of(2)?,
                Buffer::new("edge_nodes", edge_nodes, edge_nodes_count)?.rows_of(2)?,
                Buffer::new("edge_counts", edge_counts, cells)?.list(),
                Buffer::new("cell_edges", cell_edges, cell_edges_count)?.in_rows(cells)?,
            )
        };
        Weights::planar(nodes, edge_nodes, edge_counts, cell_edges).map(Object::new)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_smagorinsky_new(
    context: Handle,
    weights: Handle,
    levels: usize,
    coefficient: f64,
    lengths: *const f64,
    count: usize,
    cap: f64,
    out: NewHandle,
) -> c_int {
    create(out, || {
        // SAFETY: the caller gives the buffer's count.
        let lengths = unsafe { Buffer::new("lengths", lengths, count) }?;
        let length = match *lengths.items {
            [length] => Length::Uniform(length),
            _ => Length::PerCell(lengths.list()),
        };
        let mixing = Mixing { coefficient, length, cap: (cap != f64::INFINITY).then_some(cap) };
        in_precision_of!(context, R => {
            let (context, weights) = (read("context", context)?, read("weights", weights)?);
            Smagorinsky::<R>::on(&context, &weights, levels, mixing).map(Object::new)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn ff_smagorinsky_apply(
    smagorinsky: Handle,
    normal: Handle,
    tangential: Handle,
    viscosity: Handle,
) -> c_int {
    guard(|| {
        in_precision_of!(smagorinsky, R => {
            let smagorinsky = read::<Smagorinsky<R>>("smagorinsky", smagorinsky)?;
            let (normal, tangential) = (read("normal", normal)?, read("tangential", tangential)?);
            smagorinsky.apply(&normal, &tangential, &mut *write("viscosity", viscosity)?)
        })
    })
}
