fn kernel(cell: u32) {
    var along = unpacked(load_direction(cell));
    let sizes = load_sizes(cell);
    var next = load_base(cell);
    let reach = load_reach(0u);
    for (var i = 0u; i < 7u; i++) {
        along[i] *= select(reach, parameters.step / max(reach, 1e-30), PROBE);
    }
    if !PROBE {
        let velocity = flow_part(along).velocity;
        let slowed = velocity * (MOST_CHANGE / max(sqrt(dot(velocity, velocity)), MOST_CHANGE));
        // k stays positive, while nu tilde may pass through zero.
        let own = select(real(1.0), abs(next[5]) / sizes[5], SST);
        along = unknowns_of(
            Primitive(clamp(along[0], -MOST_CHANGE, 1.0), slowed, clamp(along[4], -MOST_CHANGE, 1.0)),
            vec2(clamp(along[5], -MOST_FALL * own, MOST_RISE), clamp(along[6], -MOST_FALL, MOST_RISE)),
        );
    }
    for (var i = 0u; i < 7u; i++) {
        next[i] += along[i] * sizes[i];
    }
    let fault = fault_in(flow_part(next));
    if PROBE || fault == 0u {
        store_state(cell, flow_part(next));
        store_turbulence(cell, vec2(next[5], next[6]));
    } else {
        report(0u, cell, fault);
    }
}
