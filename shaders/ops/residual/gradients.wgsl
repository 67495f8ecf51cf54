// Each cell's limited gradient of density, velocity and pressure, and with HAS_SENSED its shock sensor too.
// Given: reads state, stencil_cells, weights, and side_arms, shocks and works if bound; writes gradients, and limiter_values
// and sensed if bound; stencil_of(), sides_of(), limiter(), the_gas(); KEPT neighbours stay in registers;
// MIN_EPSILON_SQUARED; parameters.first_row and .threshold_squared.

fn density_and_pressure(change: Change) -> vec2<narrow> {
    return vec2(change.density, change.pressure);
}

// The gradient so far, and how far density and pressure go down and up among the neighbours.
struct Fitted {
    gradient: Gradient,
    down: vec2<narrow>,
    up: vec2<narrow>,
    weight_squares: narrow,
}

fn change_to(entry: u32, cell: u32, own: Primitive) -> Change {
    let other = load_stencil_cells(entry);
    if HAS_WORKS {
        return difference(hydrostatic(load_state(other), load_works(cell) - load_works(other)), own);
    }
    return difference(load_state(other), own);
}

fn fitted_to(so_far: Fitted, change: Change, entry: u32) -> Fitted {
    let weight = load_weights(entry);
    return Fitted(
        accumulated(so_far.gradient, change, weight),
        max(so_far.down, -density_and_pressure(change)),
        max(so_far.up, density_and_pressure(change)),
        so_far.weight_squares + dot(weight, weight),
    );
}

fn kernel(thread: u32) {
    let cell = parameters.first_row + thread;
    let own = load_state(cell);
    let stencil = stencil_of(cell);
    var fitted: Fitted;
    var velocity_changes: array<vec3<narrow>, KEPT + 1u>;
    @unroll for (var k = 0u; k < KEPT; k++) {
        let change = change_to(stencil.first + k * TILE, cell, own);
        fitted = fitted_to(fitted, change, stencil.first + k * TILE);
        velocity_changes[k] = change.velocity;
    }
    for (var k = KEPT; k < stencil.count; k++) {
        fitted = fitted_to(fitted, change_to(stencil.first + k * TILE, cell, own), stencil.first + k * TILE);
    }
    let gradient = fitted.gradient;
    let density = narrow(own.density);
    let pressure = narrow(own.pressure);
    var shock = narrow(load_shocks(cell));
    var flattened = shock;
    if HAS_SENSED {
        // Streams that meet or part count by their dynamic pressure, before the static one shows it.
        let dilatation = gradient.velocity[0].x + gradient.velocity[1].y + gradient.velocity[2].z;
        let highest = pressure + fitted.up.y + 0.5 * density * dilatation * dilatation * narrow_reciprocal(fitted.weight_squares + MIN_EPSILON_SQUARED);
        let ratio = highest * narrow_reciprocal(max(pressure - fitted.down.y, 1e-3 * pressure));
        shock = shock_strength(ratio);
        flattened = flattening(ratio);
    }
    if !HAS_SIDE_ARMS {
        store_gradients(cell, gradient);
        store_limiter_values(cell, vec3<narrow>(1.0));
        store_sensed(cell, sensed_row(shock));
        return;
    }

    let stiffness = narrow(bulk_modulus(the_gas(), own));
    let threshold_squared = narrow(parameters.threshold_squared);
    let velocity_epsilon_squared = threshold_squared * stiffness * narrow_reciprocal(density);
    var delta_face_down: vec2<narrow>;
    var delta_face_up: vec2<narrow>;
    var velocity_limiter_value = narrow(1.0);
    let sides = sides_of(cell);
    for (var k = 0u; k < sides.count; k++) {
        let delta_face = change_along(gradient, load_side_arms(sides.first + k * TILE));
        delta_face_down = max(delta_face_down, -density_and_pressure(delta_face));
        delta_face_up = max(delta_face_up, density_and_pressure(delta_face));

        // Velocity is limited along its own change. All three arguments carry that one's length, which cancels.
        var delta_max = narrow(0.0);
        @unroll for (var j = 0u; j < KEPT; j++) {
            delta_max = max(delta_max, dot(velocity_changes[j], delta_face.velocity));
        }
        for (var j = KEPT; j < stencil.count; j++) {
            delta_max = max(delta_max, dot(change_to(stencil.first + j * TILE, cell, own).velocity, delta_face.velocity));
        }
        let squared = dot(delta_face.velocity, delta_face.velocity);
        velocity_limiter_value = min(velocity_limiter_value, limiter(delta_max, squared, velocity_epsilon_squared * squared));
    }

    // No face may exceed the cell's own by over half, or a cell at a wall could give away more than it holds.
    let delta_max_up = min(fitted.up, 0.5 * vec2(density, pressure));
    let epsilon_squared = threshold_squared * vec2(density * density, stiffness * stiffness);
    let density_limiter_value = min(limiter(fitted.down.x, delta_face_down.x, epsilon_squared.x), limiter(delta_max_up.x, delta_face_up.x, epsilon_squared.x));
    let pressure_limiter_value = min(limiter(fitted.down.y, delta_face_down.y, epsilon_squared.y), limiter(delta_max_up.y, delta_face_up.y, epsilon_squared.y));
    let limiter_values = min(vec3(density_limiter_value, velocity_limiter_value, pressure_limiter_value), vec3<narrow>(1.0)) * (1.0 - flattened);
    store_gradients(cell, Gradient(gradient.density * limiter_values.x, gradient.velocity * limiter_values.y, gradient.pressure * limiter_values.z));
    store_limiter_values(cell, limiter_values);
    store_sensed(cell, sensed_row(shock));
}
