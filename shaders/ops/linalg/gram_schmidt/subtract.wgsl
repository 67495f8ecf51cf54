// Takes a vector's parts along some of a basis out of it, and notes them.
// Given: parts (read); vector and numbers (updated); load_basis(k, cell); parameters.count, .row, .first_number, .notes and
// .adds; SIZE and AT_ONCE.

fn kernel(cell: u32) {
    for (var k = 0u; cell == 0u && k < parameters.notes; k++) {
        let before = select(real(0.0), load_numbers(parameters.first_number + k), parameters.adds == 1u);
        store_numbers(parameters.first_number + k, before + parts_data[parts_index(parameters.row, k)]);
    }
    var vector = load_vector(cell);
    @unroll for (var k = 0u; k < AT_ONCE; k++) {
        if k < parameters.count {
            let part = f32(parts_data[parts_index(parameters.row, k)]);
            let basis = load_basis(k, cell);
            for (var i = 0u; i < SIZE; i++) {
                vector[i] -= part * basis[i];
            }
        }
    }
    store_vector(cell, vector);
}
