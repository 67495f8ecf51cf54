// Per area. `sign` is -1 if the normal is the face's own, reversed.
fn inviscid_flux(face: u32, cells: vec2<u32>, left: Primitive, right: Primitive, normal: vec3<real>, sign: real) -> Conserved {
    if !HAS_FACE_SPEEDS {
        return between_cells(cells, left, right, normal);
    }
    let motion = normal * (load_face_speeds(face) * sign);
    return absolute_flux(between_cells(cells, seen_from(left, motion), seen_from(right, motion), normal), motion);
}

fn between_cells(cells: vec2<u32>, left: Primitive, right: Primitive, normal: vec3<real>) -> Conserved {
    let flux = riemann_flux(the_gas(), left, right, normal);
    let strengths = vec2(load_shocks(cells.x), load_shocks(cells.y));
    if !HAS_SHOCKS || strengths.x + strengths.y == 0.0 {
        return flux;
    }
    return shock_fixed(flux, strengths, the_gas(), left, right, normal);
}
