// Takes the equations' weights out of a vector of the linear system.
// Given: weights and vector (read); result (written); packed() and unpacked().

fn kernel(cell: u32) {
    let weights = load_weights(cell);
    var row = unpacked(load_vector(cell));
    for (var i = 0u; i < UNKNOWNS; i++) {
        row[i] /= weights[i];
    }
    store_result(cell, packed(row));
}
