// Each workgroup's part of the squared norm of a vector.
// Given: vector (read); squares (written); parameters.rows; SIZE; total() from workgroup_total.wgsl.

fn kernel(group: u32, lane: u32) {
    let cell = group * WORKGROUP + lane;
    var square = real(0.0);
    if cell < parameters.rows {
        let vector = load_vector(cell);
        for (var i = 0u; i < SIZE; i++) {
            square += real(vector[i]) * real(vector[i]);
        }
    }
    let sum = total(lane, square, true);
    if lane == 0u {
        store_squares(group, sum);
    }
}
