// Gives a block's faces of a mixing plane their fluxes, from those of their pieces, balanced in each band.
// Given: reads indices, part_offsets, parts, pieces, exteriors, fluxes, sums and samples; writes interface_fluxes;
// updates boundary_data; parameters.first_row and length; physics/pitchwise/mixing.wgsl.

fn kernel(thread: u32) {
    let row = parameters.first_row + thread;
    let own_scalars = load_samples(row).scalars;
    var whole: Unknowns;
    var beyond: Unknowns;
    for (var item = load_part_offsets(row); item < load_part_offsets(row + 1u); item++) {
        let number = load_parts(item);
        let piece = load_pieces(number);
        let strip = number / parameters.length;
        let flux = balanced(load_fluxes(number), load_sums(strip), load_sums(strip ^ 1u), piece.area_ratio);
        let scalars = scalar_part(load_exteriors(number));
        var carried: Scalars;
        @unroll for (var i = 0u; i < SCALARS; i++) {
            carried[i] = min(flux.mass, 0.0) * (scalars[i] - own_scalars[i]);
        }
        let found = equations_of(Conserved(flux.mass, piece.basis * flux.momentum, flux.energy), carried);
        let exterior = unknowns_of(rotated_state(flow_part(load_exteriors(number)), piece.basis), scalars);
        @unroll for (var i = 0u; i < UNKNOWNS; i++) {
            whole[i] += found[i] * piece.of_face;
            beyond[i] += exterior[i] * piece.of_face;
        }
    }
    let index = load_indices(thread);
    var data = load_boundary_data(index);
    data.state = flow_part(beyond);
    data.scalars = scalar_part(beyond);
    store_interface_fluxes(index, whole);
    store_boundary_data(index, data);
}
