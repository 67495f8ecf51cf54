// Compilers may assume that there is no NaN, so the test is on bits, where NaN is above infinity.
fn magnitude(value: real) -> real {
    const INFINITY = 0x7f800000u;
    let bits = bitcast<u32>(f32(value)) & 0x7fffffffu;
    return select(abs(value), real(bitcast<f32>(min(bits, INFINITY))), bits > INFINITY);
}

fn kernel(row: u32) {
    var values = load_operand(row);
    for (var k = 0u; k < VARIABLES; k++) {
        values[k] = magnitude(values[k]);
    }
    store_result(row, values);
}
