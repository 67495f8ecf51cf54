//! The unweighted least-squares fit of a gradient to differences at given offsets.
//!
//! With offsets dⱼ to the neighbours, ∇u = Σⱼ wⱼ (uⱼ − u), where wⱼ = M⁻¹ dⱼ and M = Σⱼ dⱼ dⱼᵀ. If M is nearly
//! singular, its pseudo-inverse is used.
//!
//! The fit is made in coordinates where the cell is isotropic. That changes no result, keeps the digits in a cell
//! stretched a millionfold, and tells a thin stencil from one that truly lacks a direction.

use crate::math::{Mat3, Number, Vec3, eigenpairs};

/// A direction is missing if the squared offsets along it sum to less than this, in the isotropic coordinates.
/// The face neighbours of a uniform mesh give 4.
const MIN_SPREAD: f64 = 0.05;

/// The solved normal equations of one cell's stencil.
pub struct Fit<R = f64> {
    /// Maps an offset to the coordinates in which the cell is isotropic.
    scaling: Mat3<R>,
    /// Maps an offset in those coordinates to its weight.
    solution: Mat3<R>,
    /// The number of directions that the stencil spans. The gradient has no component along the others.
    pub rank: usize,
}

impl<R: Number> Fit<R> {
    /// `arms` lead from the cell's centre to those of its faces.
    pub fn new(dimension: usize, arms: impl Iterator<Item = Vec3<R>>, offsets: impl Iterator<Item = Vec3<R>>) -> Self {
        let depth = Vec3::new(R::ZERO, R::ZERO, if dimension == 2 { R::ONE } else { R::ZERO });
        let moment = |sum: Mat3<R>, v: Vec3<R>| sum + v.outer(v);
        let scaling = inverse_cholesky(arms.fold(depth.outer(depth), moment));
        let spread = offsets.map(|offset| scaling * offset).fold(depth.outer(depth), moment);

        let (inverse, rank) = if is_positive(spread.map(R::value) + Mat3::IDENTITY.scaled(-MIN_SPREAD)) {
            let root = inverse_cholesky(spread);
            (root.transpose() * root, 3)
        } else {
            pseudo_inverse(spread)
        };
        Self { scaling, solution: scaling.transpose() * inverse, rank: rank + dimension - 3 }
    }

    pub fn weight(&self, offset: Vec3<R>) -> Vec3<R> {
        self.solution * (self.scaling * offset)
    }
}

impl Fit {
    /// The fit for a cell whose arms may span only a plane or a line. The gradient has no component normal to that.
    pub fn within_span(arms: impl Iterator<Item = Vec3> + Clone, offsets: impl Iterator<Item = Vec3> + Clone) -> Self {
        let (Mat3 { x, y, z }, size) = (Mat3::IDENTITY, offsets.clone().map(Vec3::length).fold(0.0, f64::max));
        // Gram-Schmidt. While the basis is incomplete, some coordinate axis has over half its length outside it.
        let extend = |basis: &mut Vec<Vec3>, v: Vec3, tolerance: f64| {
            let rest = basis.iter().fold(v, |rest, &unit| rest - unit * unit.dot(rest));
            basis.extend((basis.len() < 3 && rest.length() > tolerance * v.length()).then(|| rest.unit()));
        };
        let mut basis = Vec::with_capacity(3);
        arms.clone().for_each(|arm| extend(&mut basis, arm, 1e-7));
        let spanned = basis.len();
        [x, y, z].into_iter().for_each(|axis| extend(&mut basis, axis, 0.5));
        Self::new(3, arms.chain(basis[spanned..].iter().map(|&unit| unit * size)), offsets)
    }
}

/// Of a symmetric matrix, with its rank.
///
/// Equal eigenvalues are common, and their vectors have no derivative. The inverse gets its own by the formula of
/// Daleckii and Krein (Higham, Functions of Matrices, 2008, theorem 3.11), in terms whose value is zero.
fn pseudo_inverse<R: Number>(m: Mat3<R>) -> (Mat3<R>, usize) {
    let (pairs, change) = (eigenpairs(m.map(R::value)), m.map(|entry| entry - R::of(entry.value())));
    let kept = pairs.iter().filter(|&&(value, _)| value > MIN_SPREAD);
    let mut inverse =
        kept.clone().fold(Mat3::ZERO, |sum, &(value, vector)| sum + vector.outer(vector / value)).map(R::of);
    for &(value, vector) in kept.clone() {
        for (other_value, other) in pairs {
            // A pair of kept vectors comes twice.
            let slope = if other_value > MIN_SPREAD { -0.5 / other_value } else { 1.0 / (value - other_value) } / value;
            let both = (vector.outer(other) + other.outer(vector)).scaled(slope).map(R::of);
            inverse = inverse + both.scaled(vector.map(R::of).dot(change * other.map(R::of)));
        }
    }
    (inverse, kept.count())
}

/// Whether a symmetric matrix is positive definite, by Sylvester's criterion.
fn is_positive(m: Mat3) -> bool {
    m.x.x > 0.0 && m.x.x * m.y.y > m.x.y * m.x.y && m.x.cross(m.y).dot(m.z) > 0.0
}

/// The lower triangular `W` for which `W m Wᵀ` is the identity.
fn inverse_cholesky<R: Number>(m: Mat3<R>) -> Mat3<R> {
    let pivot = |diagonal: R, taken: R| (diagonal - taken).max(R::of(1e-15) * diagonal).sqrt();
    let xx = m.x.x.sqrt();
    let (yx, zx) = (m.x.y / xx, m.x.z / xx);
    let yy = pivot(m.y.y, yx * yx);
    let zy = (m.y.z - zx * yx) / yy;
    let zz = pivot(m.z.z, zx * zx + zy * zy);
    let Mat3 { x, y, z } = Mat3::IDENTITY;
    let first = x / xx;
    let second = (y - first * yx) / yy;
    Mat3 { x: first, y: second, z: (z - first * zx - second * zy) / zz }.transpose()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::Motion;

    /// The gradient of `exact · x` in a tilted brick of these half-widths, from neighbours across some of its faces.
    fn gradient(half_widths: [f64; 3], neighbours: usize, exact: Vec3) -> (Vec3, usize) {
        let axis = Vec3::new(1.0, 2.0, 3.0).unit();
        let tilt = Motion::Rotation { axis, origin: Vec3::ZERO, angle: 40.0 }.transform().rotation;
        let [x, y, z] = [tilt.x * half_widths[0], tilt.y * half_widths[1], tilt.z * half_widths[2]];
        let arms = [x, -x, y, -y, z, -z];
        let offsets = arms[..neighbours].iter().map(|&arm| arm * 2.0);
        let fit = Fit::new(3, arms.into_iter(), offsets.clone());
        let found: Vec3 = offsets.map(|offset| fit.weight(offset) * (tilt * exact).dot(offset)).sum();
        (tilt.transpose() * found, fit.rank)
    }

    #[test]
    fn a_cell_stretched_a_millionfold_keeps_its_digits() {
        let exact = Vec3::new(1.0, -2.0, 3.0);
        let (found, rank) = gradient([1.0, 1e-6, 0.1], 6, exact);
        assert_eq!(rank, 3);
        assert!((found - exact).length() < 1e-8, "{found:?}");
    }

    #[test]
    fn a_missing_direction_gets_no_gradient() {
        let (found, rank) = gradient([1.0, 0.01, 0.1], 4, Vec3::new(1.0, -2.0, 3.0));
        assert_eq!(rank, 2);
        assert!((found - Vec3::new(1.0, -2.0, 0.0)).length() < 1e-11, "{found:?}");
    }
}
