// How each piece of a non-reflecting port should depart from its strip's means.
// Given: writes departures and terms; MIN_MASS_FLUX; strips.wgsl, with what it is given.

fn kernel(row: u32) {
    let state = load_states(row);
    let waves = waves_on(row);
    let pressure = state.pressure - load_means(row / parameters.length).state.pressure + waves.pressure;
    let mass = abs(state.density * state.velocity.x) + MIN_MASS_FLUX;
    store_departures(row, vec3(waves.velocity.xy, pressure));
    store_terms(row, vec3(mass, mass * waves.velocity.y, pressure) * load_pieces(row).of_strip);
}
