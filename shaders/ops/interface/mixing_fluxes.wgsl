// The flux through each piece of a mixing plane, before the two sides are balanced.
// Given: writes exteriors, fluxes and terms; strips.wgsl, with what it is given; physics/pitchwise/mixing.wgsl.

fn kernel(row: u32) {
    let piece = load_pieces(row);
    let inside = load_states(row);
    let own = load_means(row / parameters.length);
    let other = load_means((row / parameters.length) ^ 1u);
    let exterior = mixing_exterior(inside, own, other, waves_on(row), piece.area_ratio, piece.frame_speed);
    let motion = piece.normal * piece.speed;
    let reference_mach = 0.5 * (own.reference_mach + other.reference_mach);
    let seen = port_flux(seen_from(inside, motion), seen_from(flow_part(exterior), motion), piece.normal, reference_mach);
    let flux = absolute_flux(seen, motion);
    let intake = max(-flux.mass, 0.0) + IDLE_MACH * own.state.density * sound_speed(the_gas(), own.state);
    let momentum = flux.momentum - piece.normal * (0.5 * (own.state.pressure + other.state.pressure));
    store_exteriors(row, exterior);
    store_fluxes(row, StripFlux(flux, intake));
    store_terms(row, StripFlux(times(Conserved(flux.mass, momentum, flux.energy), piece.of_strip), intake * piece.of_strip));
}
