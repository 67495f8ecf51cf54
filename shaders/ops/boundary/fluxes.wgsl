// Applies the boundary conditions: reconstructs the interior state on each boundary face, finds the flux through it,
// and stores or scatters that.
// Given: optionally reads gradients, limiter_values and interface_fluxes; writes surface, and optionally scalar_fluxes;
// parameters.kappa and first_boundary; faces.wgsl and residual/reconstruct.wgsl; scatter_flux from one of the files in
// residual/scatter/; all that Description::closure gives.

fn kernel(index: u32) {
    let loaded = boundary_face(index);
    let face = loaded.face;
    let own = cell_point(loaded.cell);
    var inside = limited(face, reconstructed(loaded.cell, loaded.arm), own.state);
    if HAS_LIMITER_VALUES && is_mirrored(face.kind) {
        // U-MUSCL takes the cell's mirror image as its neighbour.
        let jump = difference(mirrored(own.state, face.normal), own.state);
        let offset = vec3<narrow>(face.normal) * (2.0 * dot(loaded.arm, vec3<narrow>(face.normal)));
        let change = umuscl_increment(load_gradients(loaded.cell), load_limiter_values(loaded.cell), jump, loaded.arm, offset, narrow(parameters.kappa));
        inside = moved(face_state(own.state, change), face.arm);
    }
    var found: BoundaryFlux;
    if HAS_INTERFACE_FLUXES && is_joined(face.kind) {
        let given = load_interface_fluxes(index);
        found = BoundaryFlux(Surface(inside, flux_part(given), Conserved()), scalar_part(given));
    } else {
        found = boundary_flux(face, own, inside);
    }
    let row = parameters.first_boundary + index;
    store_surface(index, found.surface);
    store_scalar_fluxes(row, over_face(ScalarFlux(found.scalar_flux, Scalars()), loaded.area));
    // The second cell is beyond the block's own, so nothing is added to it.
    scatter_flux(row, vec2(loaded.cell, parameters.cells), found.surface.flux, loaded.area);
}
