// Gives each row of `copies` the row of `source` that `picks` names, or zeros for one past the last.
// Given: source and picks (read); copies (written); parameters.source_rows.

fn kernel(row: u32) {
    let pick = load_picks(row);
    var value: source_row;
    if pick < parameters.source_rows {
        value = load_source(pick);
    }
    store_copies(row, value);
}
