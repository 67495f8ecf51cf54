// Gives a block's faces of an interface their fluxes: the sum over each one's mortars, and the pressure on its gap.
// Given: reads indices, part_offsets, parts, gaps, rotations, face_cells, normals, state, fluxes, and optionally scalars
// and scalar_fluxes; writes interface_fluxes; updates boundary_data; parameters.first_row; OWN_WEIGHT.

fn kernel(thread: u32) {
    let row = parameters.first_row + thread;
    let gap = load_gaps(row);
    var whole = equations_of(times(Conserved(0.0, gap.normal, gap.swept), load_state(row).pressure), Scalars());
    var covered = OWN_WEIGHT * gap.face_area;
    var beyond = unknowns_of(load_state(row), load_scalars(row));
    @unroll for (var i = 0u; i < UNKNOWNS; i++) {
        beyond[i] *= covered;
    }
    for (var item = load_part_offsets(row); item < load_part_offsets(row + 1u); item++) {
        let side = load_parts(item).x;
        let mortar = side / 2u;
        let other = across(load_face_cells(mortar), side);
        var flux = load_fluxes(mortar);
        var across_face = load_state(other);
        if side % 2u == 1u {
            let rotation = transpose(load_rotations(load_parts(item).y));
            flux = Conserved(-flux.mass, rotation * -flux.momentum, -flux.energy);
            across_face = rotated_state(across_face, rotation);
        }
        let scalar_flux = load_scalar_fluxes(mortar);
        var carried: Scalars;
        @unroll for (var i = 0u; i < SCALARS; i++) {
            carried[i] = select(scalar_flux[i][0], scalar_flux[i][1], side % 2u == 1u);
        }
        let found = equations_of(flux, carried);
        let state = unknowns_of(across_face, load_scalars(other));
        let area = sqrt(dot(load_normals(mortar), load_normals(mortar)));
        @unroll for (var i = 0u; i < UNKNOWNS; i++) {
            whole[i] += found[i];
            beyond[i] += state[i] * area;
        }
        covered += area;
    }
    @unroll for (var i = 0u; i < UNKNOWNS; i++) {
        whole[i] /= gap.face_area;
        beyond[i] /= covered;
    }
    let index = load_indices(thread);
    var data = load_boundary_data(index);
    data.state = flow_part(beyond);
    data.scalars = scalar_part(beyond);
    store_interface_fluxes(index, whole);
    store_boundary_data(index, data);
}
