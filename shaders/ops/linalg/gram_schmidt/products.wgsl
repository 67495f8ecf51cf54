// Each workgroup's parts of the dot products of a vector with some of a basis.
// Given: vector (read); products (written); load_basis(k, cell); parameters.rows and .count; SIZE and AT_ONCE; total()
// from workgroup_total.wgsl.

fn kernel(group: u32, lane: u32) {
    let cell = group * WORKGROUP + lane;
    var own: products_row;
    if cell < parameters.rows {
        let vector = load_vector(cell);
        @unroll for (var k = 0u; k < AT_ONCE; k++) {
            if k < parameters.count {
                let basis = load_basis(k, cell);
                for (var i = 0u; i < SIZE; i++) {
                    own[k] += real(vector[i]) * real(basis[i]);
                }
            }
        }
    }
    @unroll for (var k = 0u; k < AT_ONCE; k++) {
        if k < parameters.count {
            own[k] = total(lane, own[k], true);
        }
    }
    if lane == 0u {
        store_products(group, own);
    }
}
