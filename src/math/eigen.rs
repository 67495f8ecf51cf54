//! The eigenvalues of a symmetric 3 × 3 matrix.

use super::{Mat3, Vec3};

/// Each eigenvalue with its vector, by Jacobi rotations.
pub fn eigenpairs(m: Mat3) -> [(f64, Vec3); 3] {
    let Mat3 { x, y, z } = Mat3::IDENTITY;
    let mut vectors = [x, y, z];
    for (i, j) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(18) {
        let (a, b) = (vectors[i], vectors[j]);
        let coupling = 2.0 * a.dot(m * b);
        if coupling != 0.0 {
            let (sin, cos) = (0.5 * (coupling / (a.dot(m * a) - b.dot(m * b))).atan()).sin_cos();
            (vectors[i], vectors[j]) = (a * cos + b * sin, b * cos - a * sin);
        }
    }
    vectors.map(|vector| (vector.dot(m * vector), vector))
}
