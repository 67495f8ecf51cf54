// The waves on one piece of a strip.
// Given: reads pieces, states and means; parameters.length; physics/pitchwise/waves.wgsl.

fn waves_on(piece: u32) -> IncomingWaves {
    let own = load_pieces(piece);
    let strip = piece / parameters.length;
    let variables = wave_variables(load_states(piece));
    var conjugate: vec3<real>;
    for (var row = strip * parameters.length; row < (strip + 1u) * parameters.length; row++) {
        let other = load_pieces(row);
        let weight = hilbert_kernel(
            other.half_phase[0] * own.half_phase[0] + other.half_phase[1] * own.half_phase[1],
            other.half_phase[1] * own.half_phase[0] - other.half_phase[0] * own.half_phase[1],
            0.5 * (own.core_squared + other.core_squared),
        );
        conjugate += (wave_variables(load_states(row)) - variables) * (weight * other.of_strip);
    }
    let mean = load_means(strip).state;
    return incoming_waves(mean, own.frame_speed, variables - wave_variables(mean), conjugate);
}
