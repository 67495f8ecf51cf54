// Large-eddy models. Each gives a rate, which the square of a mixing length turns into a kinematic eddy viscosity.

// The sum of the squares of a matrix's entries.
fn squared_size(matrix: mat3x3<real>) -> real {
    return dot(matrix[0], matrix[0]) + dot(matrix[1], matrix[1]) + dot(matrix[2], matrix[2]);
}

fn symmetric_part(matrix: mat3x3<real>) -> mat3x3<real> {
    return (matrix + transpose(matrix)) * real(0.5);
}

fn smagorinsky_rate(gradient: mat3x3<real>) -> real {
    return sqrt(2.0 * squared_size(symmetric_part(gradient)));
}

fn wale_rate(gradient: mat3x3<real>) -> real {
    // At its own size, the gradient's sixth power would underflow in f32.
    let size = sqrt(squared_size(gradient));
    let unit = gradient * (1.0 / max(size, 1e-15));
    let square = symmetric_part(unit * unit);
    let mean = (square[0].x + square[1].y + square[2].z) * (1.0 / 3.0);
    let traceless = square - mat3x3(vec3(mean, 0.0, 0.0), vec3(0.0, mean, 0.0), vec3(0.0, 0.0, mean));
    let twist = squared_size(traceless);
    let strain = squared_size(symmetric_part(unit));
    return size * twist * sqrt(twist) / max(strain * strain * sqrt(strain) + twist * sqrt(sqrt(twist)), 1e-15);
}
