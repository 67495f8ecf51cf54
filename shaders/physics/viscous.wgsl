// Stress and conduction in a Newtonian gas. Temperature here is p / rho.
// Given: SCALARS.

// The viscosity is `constant` plus Sutherland's law, and one of the two is zero.
struct Fluid {
    constant: real,
    sutherland_factor: real,
    sutherland_temperature: real,
    // Conductivity over viscosity, and its turbulent counterpart.
    conduction: real,
    eddy_conduction: real,
}

// The variables that diffuse, or a difference of them.
struct ViscousVariables {
    velocity: vec3<real>,
    temperature: real,
    scalars: Scalars,
}

// Their gradients. The columns of `velocity` are the derivatives along x, y and z.
struct ViscousGradients {
    velocity: mat3x3<real>,
    temperature: vec3<real>,
    scalars: array<vec3<real>, SCALARS>,
}

fn variables_minus(a: ViscousVariables, b: ViscousVariables) -> ViscousVariables {
    var result = ViscousVariables(a.velocity - b.velocity, a.temperature - b.temperature, a.scalars);
    @unroll for (var i = 0u; i < SCALARS; i++) {
        result.scalars[i] -= b.scalars[i];
    }
    return result;
}

// What a difference adds to the gradients, where its weight in them is `weight`.
fn variables_outer(change: ViscousVariables, weight: vec3<real>) -> ViscousGradients {
    var result: ViscousGradients;
    result.velocity = mat3x3(change.velocity * weight.x, change.velocity * weight.y, change.velocity * weight.z);
    result.temperature = weight * change.temperature;
    @unroll for (var i = 0u; i < SCALARS; i++) {
        result.scalars[i] = weight * change.scalars[i];
    }
    return result;
}

fn gradients_plus(a: ViscousGradients, b: ViscousGradients) -> ViscousGradients {
    var result = ViscousGradients(a.velocity + b.velocity, a.temperature + b.temperature, a.scalars);
    @unroll for (var i = 0u; i < SCALARS; i++) {
        result.scalars[i] += b.scalars[i];
    }
    return result;
}

fn gradients_scaled(gradients: ViscousGradients, factor: real) -> ViscousGradients {
    var result = ViscousGradients(gradients.velocity * factor, gradients.temperature * factor, gradients.scalars);
    @unroll for (var i = 0u; i < SCALARS; i++) {
        result.scalars[i] *= factor;
    }
    return result;
}

// The differences that they give over `offset`.
fn gradients_along(gradients: ViscousGradients, offset: vec3<real>) -> ViscousVariables {
    var result = ViscousVariables(gradients.velocity * offset, dot(gradients.temperature, offset), Scalars());
    @unroll for (var i = 0u; i < SCALARS; i++) {
        result.scalars[i] = dot(gradients.scalars[i], offset);
    }
    return result;
}

// For a periodic or mirror image.
fn gradients_rotated(gradients: ViscousGradients, rotation: mat3x3<real>) -> ViscousGradients {
    var result: ViscousGradients;
    result.velocity = rotation * gradients.velocity * transpose(rotation);
    result.temperature = rotation * gradients.temperature;
    @unroll for (var i = 0u; i < SCALARS; i++) {
        result.scalars[i] = rotation * gradients.scalars[i];
    }
    return result;
}

fn viscosity(fluid: Fluid, temperature: real) -> real {
    let sutherland = fluid.sutherland_factor * temperature * sqrt(temperature);
    return fluid.constant + sutherland / (temperature + fluid.sutherland_temperature);
}

// The magnitude of the vorticity.
fn vorticity(gradients: ViscousGradients) -> real {
    let g = gradients.velocity;
    let curl = vec3(g[1].z - g[2].y, g[2].x - g[0].z, g[0].y - g[1].x);
    return sqrt(dot(curl, curl));
}

// The magnitude sqrt(2 S : S) of the strain rate S.
fn strain_rate(gradients: ViscousGradients) -> real {
    let g = gradients.velocity;
    let normal = vec3(g[0].x, g[1].y, g[2].z);
    let shear = vec3(g[1].z + g[2].y, g[2].x + g[0].z, g[0].y + g[1].x);
    return sqrt(2.0 * dot(normal, normal) + dot(shear, shear));
}

// The mean of two gradients, corrected along the normal so that it gives the difference over `offset`.
// That couples the two cells directly, and so damps odd-even modes.
fn face_gradients(left: ViscousGradients, right: ViscousGradients, change: ViscousVariables, offset: vec3<real>, normal: vec3<real>) -> ViscousGradients {
    let weight = normal * reciprocal(abs(dot(offset, normal)));
    let mean = gradients_scaled(gradients_plus(left, right), 0.5);
    return gradients_plus(mean, variables_outer(variables_minus(change, gradients_along(mean, offset)), weight));
}

// With Stokes' hypothesis. Like any flux it points along the normal, so its momentum is minus the traction.
fn viscous_flux(gradients: ViscousGradients, velocity: vec3<real>, viscosity: real, conductivity: real, normal: vec3<real>) -> Conserved {
    let g = gradients.velocity;
    let dilatation = normal * (2.0 / 3.0 * (g[0].x + g[1].y + g[2].z));
    let momentum = (dilatation - g * normal - transpose(g) * normal) * viscosity;
    return Conserved(0.0, momentum, dot(momentum, velocity) - conductivity * dot(gradients.temperature, normal));
}

// What the quadratic constitutive relation (QCR2000) adds to the flux of momentum, which is minus the traction.
fn quadratic_stress(g: mat3x3<real>, eddy_viscosity: real, normal: vec3<real>) -> vec3<real> {
    let size = sqrt(dot(g[0], g[0]) + dot(g[1], g[1]) + dot(g[2], g[2]) + 1e-30);
    return (g * (transpose(g) * normal) - transpose(g) * (g * normal)) * (2.0 * 0.3 * eddy_viscosity / size);
}
