// How fast a residual moves density and pressure against their own sizes, and velocity against the speed of sound.
// It is a volume in unit time.
fn unrest(gas: Gas, state: Primitive, residual: Unknowns) -> real {
    let momentum = vec3(residual[1], residual[2], residual[3]);
    let thinning = residual[0] / state.density;
    let slowing = momentum - state.velocity * residual[0];
    let heat = residual[4] - dot(state.velocity, momentum) + 0.5 * dot(state.velocity, state.velocity) * residual[0];
    let cooling = (gas.gamma - 1.0) * heat / state.pressure;
    return sqrt(thinning * thinning + dot(slowing, slowing) / (gas.gamma * state.pressure * state.density) + cooling * cooling);
}

fn kernel(cell: u32) {
    let point = point_at(cell);
    let residual = load_residual(cell);
    let pace = load_pace(cell);
    let of_flow = 1.0 / (pace * load_cfl(0u)) + unrest(the_gas(), point.state, residual);
    let sizes = sizes_at(point);
    let amounts = amounts_at(point);
    var weights: Unknowns;
    var inertia: Unknowns;
    var rhs: Unknowns;
    for (var i = 0u; i < 7u; i++) {
        weights[i] = select(real(TURBULENCE_WEIGHT), 1.0, i < 5u) * sqrt(pace) / amounts[i];
        let fall = select(residual[i] / amounts[i], 0.0, i < 5u);
        inertia[i] = of_flow + max(fall, -GROWTH_INERTIA * fall);
        rhs[i] = -weights[i] * residual[i];
    }
    store_base(cell, unknowns_of(point.state, point.turbulence));
    store_base_residual(cell, residual);
    store_sizes(cell, sizes);
    store_weights(cell, weights);
    store_inertia(cell, inertia);
    store_rhs(cell, packed(rhs));
}
