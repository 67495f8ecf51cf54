var<workgroup> fluxes: array<array<real, 5>, MOST_FACES>;
var<private> first_face: u32;

fn flux_at(face: u32) -> Conserved {
    if face + 1u >= parameters.first_boundary {
        return load_outer_fluxes(face + 1u - parameters.first_boundary);
    }
    let flux = fluxes[face - first_face];
    return Conserved(flux[0], vec3(flux[1], flux[2], flux[3]), flux[4]);
}

fn net_outflow(cell: u32) -> Conserved {
    let sides = sides_of(cell);
    var net: Conserved;
    for (var k = 0u; k < sides.count; k++) {
        let side = load_side_faces(sides.first + k * TILE);
        net = add(net, times(flux_at(side / 2u), select(real(1.0), real(-1.0), side % 2u == 1u)));
    }
    return net;
}

fn kernel(cell: u32) {
    first_face = load_first_faces(cell / WORKGROUP);
    let end = load_first_faces(cell / WORKGROUP + 1u);
    for (var face = first_face + cell % WORKGROUP; face < end; face += WORKGROUP) {
        let through = flux_through(face, load_face_cells(face));
        let flux = times(through.flux, through.area);
        fluxes[face - first_face] = array(flux.mass, flux.momentum.x, flux.momentum.y, flux.momentum.z, flux.energy);
    }
    workgroupBarrier();
    if cell < parameters.cells {
        finish(cell);
    }
}
