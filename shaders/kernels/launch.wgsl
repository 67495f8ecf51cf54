// What every kernel shares: the entry point, and how rows are stored.

// A cell's entries in a ragged field are `first`, `first + TILE`, and so on.
struct Entries {
    first: u32,
    count: u32,
}

// The other cell of a side's face.
fn across(cells: vec2<u32>, side: u32) -> u32 {
    return select(cells.y, cells.x, side % 2u == 1u);
}

// Where a row starts. A tile stores its rows' first columns together, then their second ones, and so on.
fn row_start(row: u32, width: u32) -> u32 {
    return row + (row & ~(TILE - 1u)) * (width - 1u);
}

// A dispatch has at most 65,535 workgroups along an axis, so a long one is folded.
@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let thread = (group.y * groups.x + group.x) * WORKGROUP + lane;
    if thread < parameters.threads {
        kernel(thread);
    }
}
