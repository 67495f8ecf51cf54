// Accumulates the means over time of each boundary face's state and fluxes.
// Given: reads surface, clock and since; updates means; parameters.columns.

fn kernel(face: u32) {
    let clock = load_clock(0u);
    let since = load_since(0u);
    if clock.step <= 0.0 || clock.next_time <= since {
        return;
    }
    let weight = (clock.next_time - max(clock.time, since)) / (clock.next_time - since);
    for (var column = 0u; column < parameters.columns; column++) {
        let at = means_index(face, column);
        means_data[at] += weight * (surface_data[surface_index(face, column)] - means_data[at]);
    }
}
