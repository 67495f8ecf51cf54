fn kernel(row: u32) {
    let factor = load_step(0u) * load_paces(row);
    let outflow = load_operand(row);
    var values = load_result(row);
    for (var k = 0u; k < VARIABLES; k++) {
        values[k] -= factor * outflow[k];
    }
    store_result(row, values);
}
