fn shock_strength(ratio: real) -> real {
    let along = clamp((ratio - 1.5) * 0.4, 0.0, 1.0);
    return along * along * (3.0 - 2.0 * along);
}

fn shock_fixed(flux: Conserved, strengths: vec2<real>, gas: Gas, left: Primitive, right: Primitive, normal: vec3<real>) -> Conserved {
    let kept = (1.0 - strengths.x) * (1.0 - strengths.y);
    return add(times(flux, kept), times(rusanov(gas, left, right, normal), 1.0 - kept));
}
