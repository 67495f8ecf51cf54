fn kernel(cell: u32) {
    var turbulence: vec2<real>;
    if HAS_EXCHANGES {
        let sides = sides_of(cell);
        for (var k = 0u; k < sides.count; k++) {
            let side = load_side_faces(sides.first + k * TILE);
            let exchange = load_exchanges(side / 2u);
            turbulence += select(exchange.left, exchange.right, side % 2u == 1u);
        }
        turbulence -= turbulence_sources(point_at(cell), load_distances(cell)) / load_inverse_volumes(cell);
    }
    let state = load_state(cell);
    var residual = equations_of(outflow_in_frame(cell, state), turbulence);
    if HAS_LAST {
        let now = unknowns_of(state, load_turbulence(cell));
        var near = change_in_amounts(now, load_last(cell));
        var far = change_in_amounts(now, load_before_last(cell));
        for (var i = 0u; i < 7u; i++) {
            residual[i] -= (load_time_weights(0u) * near[i] + load_time_weights(1u) * far[i]) / load_inverse_volumes(cell);
        }
    }
    let sources = load_sources(cell);
    residual[5] -= sources[5];
    residual[6] -= sources[6];
    clear_outflow(cell);
    store_residual(cell, residual);
}
