fn sum(column: u32) -> real {
    return totals_data[totals_index(0u, column)];
}

fn kernel(row: u32) {
    let index = load_port_indices(row);
    let place = load_port_faces(row);
    var given = load_given(index);
    let mean = sum(1u) / sum(0u);
    if FIRST {
        var pressure = select(mean, place.pressure, IS_GIVEN);
        for (var band = 0u; band < BANDS; band++) {
            let rise = sum(3u + 2u * band) / max(sum(2u + 2u * band), 1e-30);
            pressure += rise * (min(max(place.middle - real(band), 0.0), 1.0) - select(real(0.5), 0.0, IS_GIVEN));
        }
        given.state.pressure = max(pressure, select(0.5 * mean, 0.0, IS_GIVEN));
    } else {
        let step = (sum(2u) - parameters.wanted_flow) / max(sum(3u), 1e-30);
        let most = MOST_CHANGE * mean;
        given.state.pressure = max(given.state.pressure + min(max(step, -most), most), 0.5 * given.state.pressure);
    }
    store_given(index, given);
}
