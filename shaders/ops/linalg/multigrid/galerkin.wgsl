// Adds the blocks of one fine group to those of one coarse group. A thread takes one quad of each block of one coarse
// slot. A block's place is four times its row in a field, plus the number of that field.
// Given: term_offsets, terms, fine_lower, fine_diagonal, fine_upper and fine_couplings (read); lower, diagonal, upper
// and couplings (updated); parameters.clears; QUADS and AT_ONCE; couplings_of().

fn fine_quad(place: u32, quad: u32) -> vec4<f32> {
    let at = diagonal_index(place / 4u, quad);
    if place % 4u == 0u {
        return fine_lower_data[at];
    } else if place % 4u == 1u {
        return fine_diagonal_data[at];
    } else if place % 4u == 2u {
        return fine_upper_data[at];
    }
    return fine_couplings_data[at];
}

fn add_to_coarse(place: u32, quad: u32, sum: vec4<f32>) {
    let at = diagonal_index(place / 4u, quad);
    if place % 4u == 0u {
        lower_data[at] += sum;
    } else if place % 4u == 1u {
        diagonal_data[at] += sum;
    } else if place % 4u == 2u {
        upper_data[at] += sum;
    } else {
        couplings_data[at] += sum;
    }
}

fn kernel(thread: u32) {
    let slot = thread / QUADS;
    let quad = thread % QUADS;
    if parameters.clears == 1u {
        lower_data[lower_index(slot, quad)] = vec4<f32>();
        diagonal_data[diagonal_index(slot, quad)] = vec4<f32>();
        upper_data[upper_index(slot, quad)] = vec4<f32>();
        let couplings = couplings_of(slot);
        for (var k = 0u; k < couplings.count; k++) {
            couplings_data[couplings_index(couplings.first + k * TILE, quad)] = vec4<f32>();
        }
    }
    let end = load_term_offsets(slot + 1u);
    var sum: vec4<f32>;
    for (var first = load_term_offsets(slot); first < end; first += AT_ONCE) {
        var terms: array<vec2<u32>, AT_ONCE + 1u>;
        var quads: array<vec4<f32>, AT_ONCE>;
        terms[0] = load_terms(first);
        @unroll for (var k = 0u; k < AT_ONCE; k++) {
            terms[k + 1u] = load_terms(min(first + k + 1u, end - 1u));
        }
        @unroll for (var k = 0u; k < AT_ONCE; k++) {
            quads[k] = fine_quad(terms[k].y, quad);
        }
        @unroll for (var k = 0u; k < AT_ONCE; k++) {
            sum += quads[k];
            if first + k + 1u == end || terms[k + 1u].x != terms[k].x {
                add_to_coarse(terms[k].x, quad, sum);
                sum = vec4<f32>();
            }
        }
    }
}
