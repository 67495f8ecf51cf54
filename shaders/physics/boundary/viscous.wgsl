// The viscous side of the boundary conditions: what a boundary face adds to its cell's viscous gradients, and its
// stress, heat flux and flux of transported scalars. `arm` leads from the cell's centre to the face's.
// Given: SCALARS, and Axis, is_no_slip(), is_joined() and is_frictionless() from the table of boundary types.

// The difference that a boundary face adds to its cell's viscous gradients. It is taken to the face's centre on a
// no-slip wall, and to the foot of the cell's normal on any other boundary.
fn change_to_boundary(kind: u32, data: BoundaryData, own: Point, arm: vec3<real>, normal: vec3<real>) -> ViscousVariables {
    if is_frictionless(kind) {
        var foot = sliding(own, data.speed, normal);
        if kind == Axis {
            foot.state.velocity.z = 0.0;
        }
        return change_between(own, foot);
    }
    if !is_no_slip(kind) {
        return ViscousVariables();
    }
    let layer = wall_layer(kind, data, own, arm, normal);
    let change = change_between(own, layer.wall);
    let rigid = cross(data.angular_velocity, arm);
    return ViscousVariables(rigid + (change.velocity - rigid) * layer.gradient_factor, change.temperature * layer.gradient_factor, change.scalars);
}

// Adds the viscous flux to the convective one.
fn with_viscous_flux(kind: u32, data: BoundaryData, own: Point, arm: vec3<real>, normal: vec3<real>, found: FaceFlux) -> BoundaryFlux {
    if is_no_slip(kind) {
        return on_no_slip_wall(kind, data, own, arm, normal, found);
    }
    if is_joined(kind) {
        let beyond = Point(data.state, data.scalars, own.transport);
        let across = thin_layer_face(own, beyond, normal * (2.0 * dot(arm, normal)), normal, found.flux.mass);
        return BoundaryFlux(Surface(found.state, add(found.flux, across.flux), across.flux), across.scalar_flux.left);
    }
    var outside = own;
    if is_frictionless(kind) {
        outside = sliding(own, data.speed, normal);
    }
    var viscous = viscous_face(own, outside, normal * dot(arm, normal), normal, 0.0).flux;
    if is_frictionless(kind) {
        let stress = dot(viscous.momentum, normal);
        viscous = Conserved(0.0, normal * stress, stress * data.speed);
    }
    var scalar_flux: Scalars;
    @unroll for (var i = 0u; i < SCALARS; i++) {
        scalar_flux[i] = min(found.flux.mass, 0.0) * (data.scalars[i] - own.scalars[i]);
    }
    return BoundaryFlux(Surface(found.state, add(found.flux, viscous), viscous), scalar_flux);
}

// The stress is that of a linear profile, times the wall law's factor. The heat flux is the wall layer's.
fn on_no_slip_wall(kind: u32, data: BoundaryData, own: Point, arm: vec3<real>, normal: vec3<real>, found: FaceFlux) -> BoundaryFlux {
    let layer = wall_layer(kind, data, own, arm, normal);
    var wall = layer.wall;
    // `viscous_face` averages its two sides. These values make that average the wall's own: no eddy viscosity, and the
    // wall's molecular viscosity.
    wall.transport.eddy_viscosity = -own.transport.eddy_viscosity;
    wall.transport.viscosity = 2.0 * wall.transport.viscosity - own.transport.viscosity;
    // Likewise, the average gradient becomes that of the wall's rigid motion. The cell's own gradient along the wall
    // would be unstable in a thin, skewed cell.
    wall.transport.gradients = gradients_scaled(own.transport.gradients, -1.0);
    wall.transport.gradients.velocity = rigid_body_gradient(data.angular_velocity * 2.0) - own.transport.gradients.velocity;

    let of_linear_profile = viscous_face(own, wall, arm, normal, 0.0);
    let stress = of_linear_profile.flux.momentum * layer.friction;
    let viscous = Conserved(0.0, stress, dot(stress, wall.state.velocity) - layer.heat_flux);
    let pressure = found.state.pressure;
    let state = Primitive(wall.state.density * pressure / wall.state.pressure, wall.state.velocity, pressure);
    return BoundaryFlux(Surface(state, add(found.flux, viscous), viscous), of_linear_profile.scalar_flux.left);
}

// The gas at the foot of a cell's normal on a frictionless face, which moves along that normal at `speed`.
fn sliding(own: Point, speed: real, normal: vec3<real>) -> Point {
    var point = own;
    point.state.velocity = own.state.velocity - normal * (dot(own.state.velocity, normal) - speed);
    return point;
}
