fn kernel(cell: u32) {
    var now = unknowns_of(load_state(cell), load_turbulence(cell));
    var last = load_last(cell);
    var change: Unknowns;
    for (var i = 0u; i < 7u; i++) {
        change[i] = (now[i] - last[i]) * load_time_weights(2u);
    }
    let is_smooth = abs(change[0]) < MOST_CHANGE * now[0] && abs(change[4]) < MOST_CHANGE * now[4];
    var next = now;
    for (var i = 0u; i < 7u; i++) {
        next[i] += select(real(0.0), change[i], is_smooth && (i < 5u || abs(change[i]) < MOST_CHANGE * abs(now[i])));
    }
    store_before_last(cell, last);
    store_last(cell, now);
    store_state(cell, flow_part(next));
    store_turbulence(cell, vec2(next[5], next[6]));
}
