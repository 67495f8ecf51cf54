//! Gradients, and the walls' nodes as variables.

use std::ffi::c_int;

use super::handle::Handle;
use super::pointers::{Buffer, Out, Text, fill, put};
use super::solver::with_solver;
use crate::math::Vec3;
use crate::solver::Variables;

#[unsafe(no_mangle)]
extern "C" fn ff_solver_wall_nodes(solver: Handle, nodes: Out<usize>) -> c_int {
    with_solver(solver, |it| {
        put(nodes, it.solver.problem().wall_nodes().len());
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_solver_read_wall_nodes(solver: Handle, positions: *mut f64, count: usize) -> c_int {
    with_solver(solver, |it| {
        let found: Vec<_> = it.solver.problem().wall_nodes().into_iter().flat_map(|(_, at)| at.to_array()).collect();
        // SAFETY: the caller gives the buffer's count.
        unsafe { fill("positions", positions, count, found.into_iter()) }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_solver_move_walls(solver: Handle, displacements: *const f64, count: usize) -> c_int {
    // SAFETY: the caller gives the buffer's count.
    with_solver(solver, |it| it.move_walls(unsafe { Buffer::new("displacements", displacements, count) }?.rows_of(3)?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_solver_gradient(
    solver: Handle,
    objective: Text,
    by: Text,
    derivatives: *mut f64,
    count: usize,
    value: Out<f64>,
    uncertainty: Out<f64>,
) -> c_int {
    with_solver(solver, |it| {
        let names = by.required("by")?.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned);
        let gradient =
            it.solver.gradients(&[objective.required("objective")?], &Variables::Named(names.collect()))?.remove(0);
        let by_nodes = gradient.by_nodes.into_iter().flatten().flat_map(Vec3::to_array);
        let found: Vec<_> = gradient.by_keys.into_iter().flat_map(|(_, numbers)| numbers).chain(by_nodes).collect();
        // SAFETY: the caller gives the buffer's count.
        unsafe { fill("derivatives", derivatives, count, found.into_iter()) }?;
        put(value, gradient.value);
        put(uncertainty, gradient.uncertainty);
        Ok(())
    })
}
