// One group's part of a line Gauss-Seidel sweep. A workgroup solves a bundle of lines, in rounds of as many rows as it
// has threads for. The threads all fetch their blocks at once, and then take turns to pass the answer along each line,
// so that the slow part, the fetching, is never done in sequence.
// Given: bundles, neighbours, couplings, lower, upper and, unless it is zero, previous (read); relaxed (updated);
// parameters.first_slot and .known, below which slots have values; couplings_of(); rhs_of() from first.wgsl or
// later.wgsl; ops/linalg/blocks_f16.wgsl.

// The value of the row that each line solved last.
var<workgroup> passed: array<Column, WORKGROUP>;

// The slots that this sweep has not yet solved have the values that it started from. Padding has zeros.
fn latest(slot: u32) -> Column {
    if slot >= parameters.known {
        return Column();
    }
    if !HAS_PREVIOUS || slot < parameters.first_slot {
        return load_relaxed(slot);
    }
    return load_previous(slot);
}

// The right side, less the couplings to other lines. Each is fetched a turn early: a coarse cell may have dozens, and a
// launch lasts as long as its slowest thread.
fn off_line(slot: u32) -> Column {
    let couplings = couplings_of(slot);
    var x = rhs_of(slot);
    if couplings.count == 0u {
        return x;
    }
    let last = couplings.first + (couplings.count - 1u) * TILE;
    var next_neighbour = load_neighbours(min(couplings.first + TILE, last));
    var next_block = load_couplings(couplings.first);
    var next_value = latest(load_neighbours(couplings.first));
    for (var entry = couplings.first; entry <= last; entry += TILE) {
        let block = next_block;
        let value = next_value;
        if entry < last {
            next_block = load_couplings(entry + TILE);
            next_value = latest(next_neighbour);
            next_neighbour = load_neighbours(min(entry + 2u * TILE, last));
        }
        x = less_f16_product(x, block, value);
    }
    return x;
}

fn kernel(bundle: u32, lane: u32) {
    let start = load_bundles(bundle);
    let end = load_bundles(bundle + 1u);
    let abreast = end.y - start.y;
    let rows = (end.x - start.x) / abreast;
    let turns = WORKGROUP / abreast;
    let line = lane % abreast;
    let own_turn = lane / abreast;
    let rounds = (rows + turns - 1u) / turns;

    // Forward elimination.
    for (var round = 0u; round < rounds; round++) {
        let row = round * turns + own_turn;
        let slot = start.x + row * abreast + line;
        let count = min(turns, rows - round * turns);
        var x: Column;
        var lower: BlockF16;
        if own_turn < count {
            if row > 0u {
                lower = load_lower(slot);
            }
            x = off_line(slot);
        }
        for (var turn = 0u; turn < count; turn++) {
            if turn == own_turn {
                if row > 0u {
                    x = less_f16_product(x, lower, passed[line]);
                }
                passed[line] = x;
            }
            workgroupBarrier();
        }
        if own_turn < count {
            store_relaxed(parameters.first_slot + slot, x);
        }
    }

    // Back substitution. A line's last row has no `upper`.
    let relaxation = f32(parameters.relaxation);
    for (var round = rounds; round > 0u; round--) {
        let slot = start.x + ((round - 1u) * turns + own_turn) * abreast + line;
        let count = min(turns, rows - (round - 1u) * turns);
        var x: Column;
        var upper: BlockF16;
        var before: Column;
        if own_turn < count {
            before = load_previous(parameters.first_slot + slot);
            upper = load_upper(slot);
            x = load_relaxed(parameters.first_slot + slot);
        }
        for (var turn = count; turn > 0u; turn--) {
            if turn - 1u == own_turn {
                x = less_f16_product(x, upper, passed[line]);
                passed[line] = x;
            }
            workgroupBarrier();
        }
        if own_turn < count {
            store_relaxed(parameters.first_slot + slot, plus_multiple(plus_multiple(Column(), relaxation, x), 1.0 - relaxation, before));
        }
    }
}
