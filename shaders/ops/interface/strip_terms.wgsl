// Turns each piece's state into its strip's axes, and writes its terms in the strip's means.
// Given: reads pieces, piece_faces and samples; writes states and terms; physics/pitchwise/mean.wgsl.

fn kernel(row: u32) {
    let piece = load_pieces(row);
    let found = load_samples(load_piece_faces(row));
    let state = rotated_state(found.state, transpose(piece.basis));
    store_states(row, state);
    store_terms(row, strip_terms(state, found.scalars, found.reference_mach, piece.of_strip));
}
