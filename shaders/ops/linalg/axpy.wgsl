// A multiple of a vector, added to the result or in its place.
// Given: numbers and vector (read); result (written, or updated if KEPT); parameters.number; SIZE; factor_of().

fn kernel(cell: u32) {
    let factor = f32(factor_of(load_numbers(parameters.number)));
    let vector = load_vector(cell);
    var result: result_row;
    if KEPT {
        result = load_result(cell);
    }
    for (var i = 0u; i < SIZE; i++) {
        result[i] += factor * vector[i];
    }
    store_result(cell, result);
}
