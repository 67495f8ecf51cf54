fn kernel(row: u32) {
    let factor = load_step(0u) * load_paces(row);
    let outflow = load_outflow(row);
    var values = load_state(row);
    for (var k = 0u; k < VARIABLES; k++) {
        values[k] -= factor * outflow[k];
    }
    store_state(row, values);
}
