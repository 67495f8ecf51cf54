// Gives a block's faces of a non-reflecting port their departures from the given values.
// Given: reads indices, part_offsets, parts, pieces, means, departures and sums; updates boundary_data;
// parameters.first_row and length.

fn kernel(thread: u32) {
    let row = parameters.first_row + thread;
    var wave: PortWave;
    for (var item = load_part_offsets(row); item < load_part_offsets(row + 1u); item++) {
        let number = load_parts(item);
        let piece = load_pieces(number);
        let departure = load_departures(number);
        let sums = load_sums(number / parameters.length);
        let mean = load_means(number / parameters.length).state.velocity;
        let velocity = vec3(departure.x, departure.y - sums.y / sums.x, 0.0);
        // This turns the direction by at most 30 degrees, however slow the mean flow is.
        let speed = sqrt(dot(mean, mean) + 4.0 * dot(velocity, velocity) + 1e-20);
        wave.pressure += (departure.z - sums.z) * piece.of_face;
        wave.total_enthalpy += piece.frame_speed * velocity.y * piece.of_face;
        wave.direction += piece.basis * velocity * (piece.of_face / speed);
    }
    var data = load_boundary_data(load_indices(thread));
    data.wave = wave;
    store_boundary_data(load_indices(thread), data);
}
