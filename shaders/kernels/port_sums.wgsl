fn sum(column: u32) -> real {
    return totals_data[totals_index(0u, column)];
}

// The change in pressure that would give this mass flow at once.
fn step_towards(flow: real) -> real {
    let most = MOST_CHANGE * (sum(1u) / sum(0u));
    return min(max((sum(2u) - flow) / max(sum(3u), 1e-30), -most), most);
}
