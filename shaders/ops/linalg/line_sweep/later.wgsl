// The right side in a sweep after the first.
// Given: rhs (read).

fn rhs_of(slot: u32) -> Column {
    return load_rhs(slot);
}
