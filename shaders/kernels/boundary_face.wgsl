// All that crosses one boundary face. The residual and the Jacobian share it.

struct BoundaryFace {
    surface: Surface,
    // What the face adds to the cell's turbulence residual.
    exchange: vec2<real>,
}

// The state to report on a face, and the flux per area.
fn inviscid(gas: Gas, kind: u32, inside: Primitive, given: Given, normal: vec3<real>) -> Surface {
    let state = given.state;
    var outside = state;
    if kind == Inlet {
        outside = inlet_state(gas, inside, Primitive(state.pressure / given.temperature, state.velocity, state.pressure), normal);
    } else if kind == Outlet {
        outside = outlet_or_backflow_state(gas, inside, state.pressure, given.temperature, normal);
    }
    let motion = normal * given.speed;
    let found = on_still_face(gas, kind, seen_from(inside, motion), seen_from(outside, motion), normal);
    return Surface(seen_from(found.state, -motion), absolute_flux(found.flux, motion), Conserved());
}

fn on_still_face(gas: Gas, kind: u32, inside: Primitive, outside: Primitive, normal: vec3<real>) -> Surface {
    switch kind {
        case Slip, HeatedWall, IsothermalWall: {
            let wall = slip_state(gas, inside, normal);
            return Surface(wall, slip_flux(wall, normal), Conserved());
        }
        case SupersonicInlet: {
            return Surface(outside, euler_flux(gas, outside, normal), Conserved());
        }
        case SupersonicOutlet: {
            return Surface(inside, euler_flux(gas, inside, normal), Conserved());
        }
        case Inlet, Outlet, Farfield, default: {}
    }
    let mach = dot(inside.velocity, normal) / sound_speed(gas, inside);
    var state = outside;
    if mach > 1.0 {
        state = inside;
    } else if (kind == Farfield && mach > -1.0) || (kind == Inlet && mach > GRAZING) {
        state = meeting_state(gas, inside, outside, mach - GRAZING, normal);
    }
    return Surface(state, hllc(gas, inside, outside, normal), Conserved());
}

// All per area. `inside` is `own` taken to the face.
fn on_boundary(kind: u32, own: Point, inside: Primitive, given: Given, arm: vec3<real>, normal: vec3<real>) -> BoundaryFace {
    var found = inviscid(the_gas(), kind, inside, given, normal);
    if !VISCOUS {
        return BoundaryFace(found, vec2<real>());
    }
    var outside = boundary_point(kind, own, given, arm, normal);
    var offset = normal * dot(arm, normal);
    if is_no_slip(kind) {
        // The mean of the two sides is then the wall's own value: no eddy viscosity, and the wall's molecular one.
        outside.transport.eddy = -own.transport.eddy;
        outside.transport.viscosity = 2.0 * outside.transport.viscosity - own.transport.viscosity;
        // Along the wall the gas moves as the wall does, and the cell's own gradient would be unstable in a skewed, thin cell.
        let slopes = own.transport.slopes;
        outside.transport.slopes = Slopes(rigid_slopes(given.spin * 2.0) - slopes.velocity, slopes.scalars * real(-1.0));
        offset = arm;
    }
    let face = viscous_face(own, outside, offset, normal, 0.0);
    var viscous = face.flux;
    var exchange = face.exchange.left;
    if is_no_slip(kind) {
        let mean_velocity = (own.state.velocity + outside.state.velocity) * 0.5;
        let heat = select(viscous.energy - dot(viscous.momentum, mean_velocity), -given.heat_flux, kind == HeatedWall);
        viscous.energy = heat + dot(viscous.momentum, outside.state.velocity);
        found.state.density = outside.state.density * found.state.pressure / outside.state.pressure;
        found.state.velocity = outside.state.velocity;
    } else {
        exchange = min(found.flux.mass, 0.0) * (given.turbulence - own.turbulence);
    }
    if kind == Slip {
        let stress = dot(viscous.momentum, normal);
        viscous = Conserved(0.0, normal * stress, stress * given.speed);
    }
    return BoundaryFace(Surface(found.state, add(found.flux, viscous), viscous), exchange);
}
