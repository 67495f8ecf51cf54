// The one-sided finite differences from which the blocks of the preconditioner's Jacobian are formed.
// Given: parameters.step; Packed, packed() and unknown_in(); cell_point() from ops/flow.wgsl.

// The thin-layer approximation: with no viscous gradients, a face sees only the difference between its two cells.
fn thin(cell: u32) -> Point {
    var point = cell_point(cell);
    point.transport.gradients = ViscousGradients();
    return point;
}

// The perturbation of the unknowns that gives one column of a block.
fn perturbation(variable_scales: Unknowns, column: u32) -> Unknowns {
    var change: Unknowns;
    @unroll for (var i = 0u; i < UNKNOWNS; i++) {
        change[i] = select(real(0.0), parameters.step * variable_scales[i], i == unknown_in(column));
    }
    return change;
}

// Adds a perturbation to the unknowns. Viscosities are frozen in the Jacobian.
fn perturbed(point: Point, change: Unknowns) -> Point {
    let by = flow_part(change);
    let state = Primitive(point.state.density + by.density, point.state.velocity + by.velocity, point.state.pressure + by.pressure);
    var scalars = point.scalars;
    @unroll for (var i = 0u; i < SCALARS; i++) {
        scalars[i] += change[FLOW_UNKNOWNS + i];
    }
    return Point(state, scalars, point.transport);
}

// A column of a block: the perturbed equations less the unperturbed ones, times `factor`.
fn derivative(found: Unknowns, base: Unknowns, factor: real) -> Packed {
    var column: Unknowns;
    @unroll for (var i = 0u; i < UNKNOWNS; i++) {
        column[i] = (found[i] - base[i]) * factor;
    }
    return packed(column);
}
