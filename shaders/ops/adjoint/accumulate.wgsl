// The transpose of a gather: each row that some items have read sums what they pass back, in a fixed order.
// Given: reads terms, rows, offsets and entries; PORTS, COLUMNS and add_to_row().

fn kernel(thread: u32) {
    var sums: array<real, COLUMNS>;
    let end = load_offsets(thread + 1u);
    for (var at = load_offsets(thread); at < end; at++) {
        let entry = load_entries(at);
        @unroll for (var column = 0u; column < COLUMNS; column++) {
            sums[column] += terms_data[terms_index(entry / PORTS, entry % PORTS * COLUMNS + column)];
        }
    }
    add_to_row(load_rows(thread), sums);
}
