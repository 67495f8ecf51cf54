fn kernel(row: u32) {
    var values = load_operand(row);
    let other = load_other(row);
    for (var k = 0u; k < VARIABLES; k++) {
        values[k] *= other[k];
    }
    store_result(row, values);
}
