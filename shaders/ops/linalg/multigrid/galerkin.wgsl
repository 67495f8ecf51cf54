// Adds the blocks of one fine group to those of one coarse group. A thread takes one equation of one coarse slot. A
// block's place is four times its row in a field, plus the number of that field.
// Given: term_offsets, terms, fine_lower, fine_diagonal, fine_upper and fine_couplings (read); lower, diagonal, upper
// and couplings (updated); parameters.clears; SIZE; couplings_of().

alias Equation = array<f32, SIZE>;

// Where an equation starts in its field. All the fields are laid out alike.
fn start_of(place: u32, equation: u32) -> u32 {
    return diagonal_index(place / 4u, equation * SIZE);
}

fn plus_term(sum: Equation, place: u32, equation: u32) -> Equation {
    let start = start_of(place, equation);
    var result = sum;
    if place % 4u == 0u {
        @unroll for (var j = 0u; j < SIZE; j++) {
            result[j] += fine_lower_data[start + j * TILE];
        }
    } else if place % 4u == 1u {
        @unroll for (var j = 0u; j < SIZE; j++) {
            result[j] += fine_diagonal_data[start + j * TILE];
        }
    } else if place % 4u == 2u {
        @unroll for (var j = 0u; j < SIZE; j++) {
            result[j] += fine_upper_data[start + j * TILE];
        }
    } else {
        @unroll for (var j = 0u; j < SIZE; j++) {
            result[j] += fine_couplings_data[start + j * TILE];
        }
    }
    return result;
}

// Adds a sum to a coarse equation, or else replaces the equation with it.
fn put(sum: Equation, place: u32, equation: u32, adds: bool) {
    let start = start_of(place, equation);
    @unroll for (var j = 0u; j < SIZE; j++) {
        let at = start + j * TILE;
        if place % 4u == 0u {
            lower_data[at] = select(0.0, lower_data[at], adds) + sum[j];
        } else if place % 4u == 1u {
            diagonal_data[at] = select(0.0, diagonal_data[at], adds) + sum[j];
        } else if place % 4u == 2u {
            upper_data[at] = select(0.0, upper_data[at], adds) + sum[j];
        } else {
            couplings_data[at] = select(0.0, couplings_data[at], adds) + sum[j];
        }
    }
}

fn kernel(thread: u32) {
    let slot = thread / (TILE * SIZE) * TILE + thread % TILE;
    let equation = thread / TILE % SIZE;
    if parameters.clears == 1u {
        for (var field = 0u; field < 3u; field++) {
            put(Equation(), 4u * slot + field, equation, false);
        }
        let couplings = couplings_of(slot);
        for (var k = 0u; k < couplings.count; k++) {
            put(Equation(), 4u * (couplings.first + k * TILE) + 3u, equation, false);
        }
    }
    let end = load_term_offsets(slot + 1u);
    var sum = Equation();
    for (var at = load_term_offsets(slot); at < end; at++) {
        let term = load_terms(at);
        sum = plus_term(sum, term.y, equation);
        if at + 1u == end || load_terms(at + 1u).x != term.x {
            put(sum, term.x, equation, true);
            sum = Equation();
        }
    }
}
