// Restriction: an aggregate's right side is the sum of its cells'.
// Given: child_offsets, children and fine (read); coarse (written); SIZE.

fn kernel(aggregate: u32) {
    var sum: coarse_row;
    let end = load_child_offsets(aggregate + 1u);
    for (var at = load_child_offsets(aggregate); at < end; at++) {
        let row = load_fine(load_children(at));
        @unroll for (var i = 0u; i < SIZE; i++) {
            sum[i] += row[i];
        }
    }
    store_coarse(aggregate, sum);
}
