// A trial of `layered.wgsl` in which a thread takes several levels, LANES apart, and so shares its loads of the table.

struct Twins {
    x: Reals,
    y: Reals,
}

fn edge_velocity(edge: u32, level: Levels) -> Twins {
    let rows = Levels(edge * LEVELS) + level;
    return Twins(gather_normal_velocity(rows), gather_tangential_velocity(rows));
}

fn deformed(sum: Twins, weights: vec2<real>, velocity: Twins) -> Twins {
    return Twins(
        sum.x + weights.x * velocity.x - weights.y * velocity.y,
        sum.y + weights.y * velocity.x + weights.x * velocity.y,
    );
}

fn kernel(thread: u32) {
    let cell = thread / LANES;
    let wanted = Levels(thread % LANES) + STRIDES;
    let level = min(wanted, Levels(LEVELS - 1u));
    let factor = load_factors(cell);
    let surplus = load_surplus(cell);
    var sum = leading_deformation(cell, level);
    for (var entry = surplus.x; entry < surplus.y; entry++) {
        sum = deformed(sum, load_edge_weights(entry), edge_velocity(load_cell_edges(entry), level));
    }
    var found = factor * sqrt(sum.x * sum.x + sum.y * sum.y);
    if HAS_CAP {
        found = select(found, Reals(parameters.cap), found > Reals(parameters.cap));
    }
    store_levels(cell * LEVELS, wanted, found);
}
