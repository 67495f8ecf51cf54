// The Spalart-Allmaras RANS model (SA-neg), with no trip. The twin gives its equation and source.
// `nu` is the kinematic viscosity, and each `sa_` function's result is per unit density.
// Given: FT2, ROTATION_CORRECTION and DETACHED_EDDY.

const CB1 = 0.1355;
const CB2 = 0.622;
const SIGMA = 2.0 / 3.0;
const KAPPA_SQUARED = 0.41 * 0.41;
const CW1 = CB1 / KAPPA_SQUARED + (1.0 + CB2) / SIGMA;
const CW2 = 0.3;
const CW3_TO_THE_SIXTH = 64.0;
const CV1_CUBED = 7.1 * 7.1 * 7.1;
const CV2 = 0.7;
const CV3 = 0.9;
const CT3 = 1.2;
const CT4 = 0.5;
const CN1 = 16.0;
const CROT = 2.0;
// Of DDES: the constant in fd, and the fw of homogeneous turbulence.
const C_D = 8.0;
const FW_STAR = 0.424;

// The first is the nu tilde that sets the diffusivity.
fn model_coefficients(point: Point, wall_distance: real) -> array<real, 2> {
    return array(point.scalars[0], 0.0);
}

fn model_eddy_viscosity(point: Point) -> real {
    return sa_eddy_viscosity(point.scalars[0], kinematic_viscosity(point));
}

fn model_sources(point: Point, surroundings: Surroundings) -> Scalars {
    let rotation = vorticity(point.transport.gradients);
    var correction: real;
    if ROTATION_CORRECTION {
        correction = CROT * min(strain_rate(point.transport.gradients) - rotation, 0.0);
    }
    var distance = surroundings.length_scale;
    if DETACHED_EDDY {
        let les = C_DES * sa_low_reynolds_factor(point.scalars[0], kinematic_viscosity(point), FT2) * surroundings.spacing;
        distance = delayed_length(distance, les, shielding(point, distance, C_D));
    }
    var sources: Scalars;
    sources[0] = sa_source(point.scalars[0], kinematic_viscosity(point), rotation, correction, distance, FT2);
    return sources;
}

fn model_diffusivities(left: Point, right: Point, molecular: real) -> Diffusivities {
    let nu = 2.0 * molecular * reciprocal(left.state.density + right.state.density);
    let on_face = 0.5 * (left.transport.coefficients[0] + right.transport.coefficients[0]);
    var diffusivities: Diffusivities;
    diffusivities.left[0] = left.state.density * sa_diffusivity(on_face, left.transport.coefficients[0], nu);
    diffusivities.right[0] = right.state.density * sa_diffusivity(on_face, right.transport.coefficients[0], nu);
    return diffusivities;
}

fn model_scales(point: Point) -> Scalars {
    var scales = filled(1.0);
    scales[0] = abs(point.scalars[0]) + kinematic_viscosity(point);
    return scales;
}

fn model_at_wall(point: Point, cell: WallCell) -> Point {
    var wall = point;
    wall.scalars[0] = 0.0;
    wall.transport.coefficients[0] = 0.0;
    return wall;
}

fn sa_fv1(chi: real) -> real {
    return chi * chi * chi / (chi * chi * chi + CV1_CUBED);
}

fn sa_ft2(chi: real, has_ft2: bool) -> real {
    return select(real(0.0), CT3 * exponential(-min(CT4 * chi * chi, 80.0)), has_ft2);
}

// DDES's Psi, which undoes the terms for a wall where a small eddy viscosity would set them off far from one.
fn sa_low_reynolds_factor(nu_tilde: real, nu: real, has_ft2: bool) -> real {
    let chi = max(nu_tilde, 0.0) / nu;
    let fv1 = sa_fv1(chi);
    let ft2 = sa_ft2(chi, has_ft2);
    let fv2 = 1.0 - chi / (1.0 + chi * fv1);
    let above = 1.0 - CB1 / (CW1 * KAPPA_SQUARED * FW_STAR) * (ft2 + (1.0 - ft2) * fv2);
    return sqrt(above / max(fv1 * (1.0 - ft2), 0.01 * above));
}

fn sa_eddy_viscosity(nu_tilde: real, nu: real) -> real {
    let positive = max(nu_tilde, 0.0);
    return positive * sa_fv1(positive / nu);
}

// What multiplies a face's normal gradient in the cell whose value is `own`. It includes the cb2 term.
fn sa_diffusivity(on_face: real, own: real, nu: real) -> real {
    let chi = min(on_face, 0.0) * reciprocal(nu);
    let f_n = (CN1 + chi * chi * chi) * reciprocal(CN1 - chi * chi * chi);
    return (nu + on_face * f_n + CB2 * (on_face - own)) * (1.0 / SIGMA);
}

// Production less destruction. Without `has_ft2` it is SA-noft2, whose negative branch keeps ct3.
// `correction` is SA-R's.
fn sa_source(nu_tilde: real, nu: real, vorticity: real, correction: real, distance: real, has_ft2: bool) -> real {
    let chi = max(nu_tilde, 0.0) / nu;
    let wall_rate = max(nu_tilde, 0.0) / (KAPPA_SQUARED * distance * distance);
    let s_bar = wall_rate * (1.0 - chi / (1.0 + chi * sa_fv1(chi)));
    let limited_s_bar = vorticity * (CV2 * CV2 * vorticity + CV3 * s_bar) / max((CV3 - 2.0 * CV2) * vorticity - s_bar, 1e-30);
    let s_tilde = vorticity + select(s_bar, limited_s_bar, -s_bar - CV2 * vorticity > 0.0);

    let r = wall_rate / max(s_tilde, 0.1 * wall_rate + 1e-30);
    // Past 1000, fw has its limit to 1e-17, and the sixth power would overflow f32.
    let g = min(r + CW2 * (r * r * r * r * r * r - r), 1e3);
    let fw = g * power((1.0 + CW3_TO_THE_SIXTH) / (g * g * g * g * g * g + CW3_TO_THE_SIXTH), 1.0 / 6.0);
    let ft2 = sa_ft2(chi, has_ft2);
    let near_wall = nu_tilde * nu_tilde / (distance * distance);
    return select(
        CB1 * (1.0 - CT3) * abs(vorticity + correction) * nu_tilde + CW1 * near_wall,
        CB1 * (1.0 - ft2) * (s_tilde + correction) * nu_tilde - (CW1 * fw - CB1 / KAPPA_SQUARED * ft2) * near_wall,
        nu_tilde > 0.0,
    );
}
