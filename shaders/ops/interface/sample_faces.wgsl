// Reconstructs the gas on a block's faces of a mixing plane or a non-reflecting port.
// Given: reads indices, face_cells, face_arms, and optionally scalars; writes samples; parameters.first_row and
// first_boundary; reference_mach_at(cell); residual/reconstruct.wgsl.

fn kernel(thread: u32) {
    let face = parameters.first_boundary + load_indices(thread);
    let cell = load_face_cells(face).x;
    let state = reconstructed(cell, load_face_arms(face).left);
    store_samples(parameters.first_row + thread, FaceSample(state, load_scalars(cell), reference_mach_at(cell)));
}
