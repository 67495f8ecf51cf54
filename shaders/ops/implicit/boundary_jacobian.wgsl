// The derivative of each boundary face's flux by the unknowns of its cell, for the preconditioner's diagonal blocks.
// Given: blocks (written); parameters.step; SIZE; boundary_face(), boundary_flux() and
// finite_difference.wgsl.

fn kernel(index: u32) {
    let loaded = boundary_face(index);
    let cell = loaded.cell;
    let own = thin(cell);
    let variable_scales = variable_scales_at(own);

    // Turn 0 evaluates the unperturbed flux. One call serves all turns, since each call would be compiled separately.
    var base: Unknowns;
    for (var turn = 0u; turn <= SIZE; turn++) {
        let shifted = perturbed(own, perturbation(variable_scales, select(turn - 1u, UNKNOWNS, turn == 0u)));
        let crossing = boundary_flux(loaded.face, shifted, shifted.state);
        let found = equations_of(crossing.surface.flux, crossing.scalar_flux);
        if turn == 0u {
            base = found;
            continue;
        }
        let column = derivative(found, base, loaded.area / parameters.step);
        for (var i = 0u; i < SIZE; i++) {
            blocks_data[blocks_index(index, i * SIZE + turn - 1u)] = column[i];
        }
    }
}
