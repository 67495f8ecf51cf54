// The right side in the first sweep on a vector. It is multiplied by the pivot's inverse, and kept for later sweeps.
// Given: slot_cells, vector and diagonal (read); rhs (written); parameters.cells.

fn rhs_of(slot: u32) -> Column {
    let cell = load_slot_cells(slot);
    var rhs: Column;
    if cell < parameters.cells {
        rhs = applied(load_diagonal(slot), load_vector(cell));
    }
    store_rhs(slot, rhs);
    return rhs;
}
