fn inviscid_flux(cells: vec2<u32>, left: Primitive, right: Primitive, normal: vec3<real>) -> Conserved {
    let flux = riemann_flux(the_gas(), left, right, normal);
    let strengths = vec2(load_shocks(cells.x), load_shocks(cells.y));
    if !HAS_SHOCKS || strengths.x + strengths.y == 0.0 {
        return flux;
    }
    return shock_fixed(flux, strengths, the_gas(), left, right, normal);
}
