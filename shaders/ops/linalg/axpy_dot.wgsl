// An AXPY, fused with each workgroup's part of the squared norm of its result.
// Given: numbers and, if there is one, vector (read); result (written, or updated if KEPT); products
// (written if HAS_PRODUCTS); parameters.rows and .number; SIZE; factor_of(); total() from workgroup_total.wgsl.

fn kernel(group: u32, lane: u32) {
    let cell = group * WORKGROUP + lane;
    var product = real(0.0);
    if cell < parameters.rows {
        let factor = f32(factor_of(load_numbers(parameters.number)));
        let vector = load_vector(cell);
        var result: result_row;
        if KEPT {
            result = load_result(cell);
        }
        for (var i = 0u; i < SIZE; i++) {
            result[i] += factor * vector[i];
            product += real(result[i]) * real(result[i]);
        }
        store_result(cell, result);
    }
    if HAS_PRODUCTS {
        let sum = total(lane, product, true);
        if lane == 0u {
            store_products(group, sum);
        }
    }
}
