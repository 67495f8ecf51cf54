// The maximum norm of a direction over each workgroup's cells, which sets the length of a finite difference along it.
// Given: direction (read); largest (written); parameters.rows, .density_weight and .scalar_weight; SIZE and
// FIRST_SCALAR; total() from ops/linalg/workgroup_total.wgsl.

fn kernel(group: u32, lane: u32) {
    let cell = group * WORKGROUP + lane;
    var own = 0.0;
    if cell < parameters.rows {
        let direction = load_direction(cell);
        own = abs(direction[0] * f32(parameters.density_weight));
        for (var i = 1u; i < SIZE; i++) {
            own = max(own, abs(direction[i] * select(1.0, f32(parameters.scalar_weight), i >= FIRST_SCALAR)));
        }
    }
    let largest = total(lane, real(own), false);
    if lane == 0u {
        store_largest(group, largest);
    }
}
