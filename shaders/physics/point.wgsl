// What is known at a cell's centre or on a wall, as viscous fluxes and turbulence models take it.
// Given: SCALARS.

// A cell's transport properties. They are frozen in the preconditioner.
struct Transport {
    viscosity: real,
    eddy_viscosity: real,
    // The turbulence model's own. Its `model_coefficients` says what they are.
    coefficients: array<real, 2>,
    // Under DDES, how far the mesh resolves the eddies here, from 0 to 1.
    resolved: real,
    gradients: ViscousGradients,
}

// What a turbulence model knows of a cell's place in the mesh.
struct Surroundings {
    length_scale: real,
    spacing: real,
    frame_velocity: vec3<real>,
}

// What a face adds to the residuals of the transported scalars in its two cells, per area.
struct ScalarFlux {
    left: Scalars,
    right: Scalars,
}

// The same for the whole face, as it is stored: for each scalar, the left cell's and the right one's.
fn over_face(flux: ScalarFlux, area: real) -> array<array<real, 2>, SCALARS> {
    var fluxes: array<array<real, 2>, SCALARS>;
    @unroll for (var i = 0u; i < SCALARS; i++) {
        fluxes[i] = array(flux.left[i] * area, flux.right[i] * area);
    }
    return fluxes;
}

struct Point {
    state: Primitive,
    scalars: Scalars,
    transport: Transport,
}

fn kinematic_viscosity(point: Point) -> real {
    return point.transport.viscosity * reciprocal(point.state.density);
}

fn viscous_variables(point: Point) -> ViscousVariables {
    return ViscousVariables(point.state.velocity, temperature_of(point.state), point.scalars);
}

fn change_between(left: Point, right: Point) -> ViscousVariables {
    return variables_minus(viscous_variables(right), viscous_variables(left));
}
