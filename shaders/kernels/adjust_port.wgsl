fn kernel(row: u32) {
    let index = load_port_indices(row);
    let place = load_port_faces(row);
    var given = load_given(index);
    let mean = sum(1u) / sum(0u);
    if FIRST {
        var pressure = select(select(mean, load_level(0u), HAS_LEVEL), place.pressure, IS_GIVEN);
        for (var band = 0u; band < BANDS; band++) {
            let rise = sum(3u + 2u * band) / max(sum(2u + 2u * band), 1e-30);
            pressure += rise * (min(max(place.middle - real(band), 0.0), 1.0) - select(real(0.5), 0.0, IS_GIVEN));
        }
        given.state.pressure = max(pressure, select(0.5 * mean, 0.0, IS_GIVEN));
    } else {
        given.state.pressure = max(given.state.pressure + step_towards(parameters.wanted_flow), 0.5 * given.state.pressure);
    }
    store_given(index, given);
}
