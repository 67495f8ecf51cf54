// Joins the gas, its viscosity law and the turbulence model: the viscous flux through a face, the convection and
// diffusion of transported scalars, and the scale of each variable.
// Given: the_gas(), the_fluid(), the model's `model_` functions, SCALARS, HAS_SCALARS, QCR, DETACHED_EDDY and
// THIN_LAYER_DIFFUSION.

// The scalars' limiter lets pass changes between cells of this fraction of a scalar's scale, as at a smooth peak.
const UNLIMITED_CHANGE = 0.1;

struct ViscousFace {
    flux: Conserved,
    scalar_flux: ScalarFlux,
}

// What multiplies each scalar's normal gradient, in each of a face's cells.
struct Diffusivities {
    left: Scalars,
    right: Scalars,
}

// A cell's transport properties, from its state and gradients.
fn transport_at(cell_point: Point, surroundings: Surroundings) -> Transport {
    var point = cell_point;
    point.transport.viscosity = viscosity(the_fluid(), point.state.pressure / point.state.density);
    point.transport.coefficients = model_coefficients(point, surroundings.length_scale);
    point.transport.eddy_viscosity = point.state.density * model_eddy_viscosity(point);
    if DETACHED_EDDY {
        point.transport.resolved = resolved_fraction(point, surroundings.spacing);
    }
    return point.transport;
}

// The source terms of the transported scalars, per volume.
fn scalar_sources(point: Point, surroundings: Surroundings) -> Scalars {
    return scaled(model_sources(point, surroundings), point.state.density);
}

// The local magnitude of each unknown. Updates and finite differences are measured against it.
fn variable_scales_at(point: Point) -> Unknowns {
    let state = point.state;
    let speed = sqrt(dot(state.velocity, state.velocity)) + sound_speed(the_gas(), state);
    return unknowns_of(Primitive(state.density, vec3(speed), state.pressure), model_scales(point));
}

// The local magnitude of each equation's conserved quantity. Residuals are measured against it.
fn conserved_scales_at(point: Point) -> Unknowns {
    var scales = variable_scales_at(point);
    scales[0] = 1.0;
    scales[4] = total_enthalpy(the_gas(), point.state);
    for (var i = 0u; i < UNKNOWNS; i++) {
        scales[i] *= point.state.density;
    }
    return scales;
}

// The viscous flux, and the scalars' convection with `mass_flux` and their diffusion.
fn viscous_face(left: Point, right: Point, offset: vec3<real>, normal: vec3<real>, mass_flux: real) -> ViscousFace {
    let change = change_between(left, right);
    let gradients = face_gradients(left.transport.gradients, right.transport.gradients, change, offset, normal);
    var found = face_fluxes(left, right, change, gradients, offset, normal, mass_flux);
    // The thin-layer form, and with it the preconditioner, goes without this.
    if QCR {
        let eddy = 0.5 * (left.transport.eddy_viscosity + right.transport.eddy_viscosity);
        let stress = quadratic_stress(gradients.velocity, eddy, normal);
        found.flux.momentum += stress;
        found.flux.energy += 0.5 * dot(stress, left.state.velocity + right.state.velocity);
    }
    return found;
}

// Adds to a face's flux what makes the scalars' convection second order. Each arm leads from a cell to the face.
fn second_order_convection(first_order: ScalarFlux, left: Point, right: Point, left_arm: vec3<real>, right_arm: vec3<real>, mass_flux: real) -> ScalarFlux {
    var flux = first_order;
    let from_left = scalar_increments(left, right, left_arm, left_arm - right_arm);
    let from_right = scalar_increments(right, left, right_arm, right_arm - left_arm);
    @unroll for (var i = 0u; i < SCALARS; i++) {
        let carried = max(mass_flux, 0.0) * from_left[i] + min(mass_flux, 0.0) * from_right[i];
        flux.left[i] += carried;
        flux.right[i] -= carried;
    }
    return flux;
}

// The scalars' change from a cell's centre to a face, with van Albada's limiter.
fn scalar_increments(own: Point, other: Point, arm: vec3<real>, offset: vec3<real>) -> Scalars {
    var increments = model_scales(own);
    @unroll for (var i = 0u; i < SCALARS; i++) {
        let gradient = own.transport.gradients.scalars[i];
        let per_scale = 1.0 / increments[i];
        let ahead = (other.scalars[i] - own.scalars[i]) * per_scale;
        let behind = 2.0 * dot(gradient, offset) * per_scale - ahead;
        let unlimited = real(UNLIMITED_CHANGE * UNLIMITED_CHANGE);
        let limiter = (2.0 * ahead * behind + unlimited) / (ahead * ahead + behind * behind + unlimited);
        increments[i] = max(limiter, 0.0) * dot(gradient, arm);
    }
    return increments;
}

// `viscous_face` in the thin-layer approximation: gradients come from the difference across the face alone.
fn thin_layer_face(left: Point, right: Point, offset: vec3<real>, normal: vec3<real>, mass_flux: real) -> ViscousFace {
    let change = change_between(left, right);
    let weight = normal * reciprocal(abs(dot(offset, normal)));
    return face_fluxes(left, right, change, variables_outer(change, weight), offset, normal, mass_flux);
}

// Scalars are convected by first-order upwinding, in the form rho u . grad phi. Unlike the conservation form, that
// keeps them positive while the mass fluxes do not yet balance.
fn face_fluxes(left: Point, right: Point, change: ViscousVariables, gradients: ViscousGradients, offset: vec3<real>, normal: vec3<real>, mass_flux: real) -> ViscousFace {
    let fluid = the_fluid();
    let molecular = 0.5 * (left.transport.viscosity + right.transport.viscosity);
    let eddy = 0.5 * (left.transport.eddy_viscosity + right.transport.eddy_viscosity);
    let cp = heat_capacity(the_gas(), 0.5 * (temperature_of(left.state) + temperature_of(right.state)));
    let conductivity = cp * (molecular * fluid.conduction + eddy * fluid.eddy_conduction);
    let velocity = (left.state.velocity + right.state.velocity) * 0.5;
    let flux = viscous_flux(gradients, velocity, molecular + eddy, conductivity, normal);

    var scalar_flux: ScalarFlux;
    if HAS_SCALARS {
        let diffusivities = model_diffusivities(left, right, molecular);
        @unroll for (var i = 0u; i < SCALARS; i++) {
            let jump = change.scalars[i];
            let normal_gradient = select(dot(gradients.scalars[i], normal), jump * reciprocal(abs(dot(offset, normal))), THIN_LAYER_DIFFUSION);
            scalar_flux.left[i] = min(mass_flux, 0.0) * jump - diffusivities.left[i] * normal_gradient;
            scalar_flux.right[i] = max(mass_flux, 0.0) * jump + diffusivities.right[i] * normal_gradient;
        }
    }
    return ViscousFace(flux, scalar_flux);
}
