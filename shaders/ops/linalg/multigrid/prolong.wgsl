// Prolongation: each cell starts from its aggregate's answer.
// Given: parents and coarse (read); fine (updated); parameters.coarse_rows.

fn kernel(slot: u32) {
    let parent = load_parents(slot);
    var row: fine_row;
    if parent < parameters.coarse_rows {
        row = load_coarse(parent);
    }
    store_fine(slot, row);
}
