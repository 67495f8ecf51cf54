// The finite differences that a Jacobian is formed from.

// With no slopes, a face sees only the difference between its two cells.
fn thin(cell: u32) -> Point {
    var point = point_at(cell);
    point.transport.slopes = Slopes();
    return point;
}

// The change in the unknowns for one column.
fn nudge(sizes: Unknowns, column: u32) -> Unknowns {
    var change: Unknowns;
    for (var i = 0u; i < 7u; i++) {
        change[i] = select(real(0.0), parameters.step * sizes[i], i == unknown_in(column));
    }
    return change;
}

// The viscosities stay.
fn nudged(point: Point, change: Unknowns) -> Point {
    let by = flow_part(change);
    let state = Primitive(point.state.density + by.density, point.state.velocity + by.velocity, point.state.pressure + by.pressure);
    return Point(state, point.turbulence + vec2(change[5], change[6]), point.transport);
}

// A column of a block, from what a nudge made of the equations.
fn derivative(found: Unknowns, base: Unknowns, weights: Unknowns, factor: real) -> Packed {
    var column: Unknowns;
    for (var i = 0u; i < 7u; i++) {
        column[i] = (found[i] - base[i]) * (weights[i] * factor);
    }
    return packed(column);
}
