// What a traced program needs beside its own `kernel(item)`, which is generated.
// Given: ABSENT, the row that an item lacks.

// A row that is safe to load, if only to drop the value.
fn any_row(row: u32) -> u32 {
    return select(row, 0u, row == ABSENT);
}
