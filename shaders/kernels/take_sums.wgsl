// The host writes out each loop up to VARIABLES.
fn kernel(cell: u32) {
    let unit = real(bitcast<f32>((254u - load_exponents(cell)) << 23u));
    var outflow: outflow_row;
    for (var k = 0u; k < VARIABLES; k++) {
        outflow[k] = number_in(sums_data[sums_index(cell, k)]) * unit / load_factors(k);
    }
    for (var k = 0u; k < VARIABLES; k++) {
        sums_data[sums_index(cell, k)] = sums_element();
    }
    store_outflow(cell, outflow);
}
