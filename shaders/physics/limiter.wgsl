// Slope limiters. Each gives the limiter value for one face, before that is capped at 1. The twin has their sources.
//
// `delta_face` is how far the gradient would move a face value, and `delta_max` how far the furthest neighbour lies in
// the same sense. Neither is negative. `epsilon_squared` is the square of a change too small to limit, and is positive.

fn venkatakrishnan(delta_max: narrow, delta_face: narrow, epsilon_squared: narrow) -> narrow {
    let shared_terms = delta_max * delta_max + delta_max * delta_face + epsilon_squared;
    return (shared_terms + delta_max * delta_face) * narrow_reciprocal(shared_terms + 2.0 * delta_face * delta_face);
}

fn barth_jespersen(delta_max: narrow, delta_face: narrow, epsilon_squared: narrow) -> narrow {
    let margin = sqrt(epsilon_squared);
    return (delta_max + margin) / max(delta_face, margin);
}

fn van_albada(delta_max: narrow, delta_face: narrow, epsilon_squared: narrow) -> narrow {
    let other = max(4.0 * delta_face - delta_max, delta_max);
    return (2.0 * delta_max * other + epsilon_squared) / (delta_max * delta_max + other * other + epsilon_squared);
}

fn nishikawa(delta_max: narrow, delta_face: narrow, epsilon_squared: narrow) -> narrow {
    let a = min(delta_max, 2.0 * delta_face);
    let b = delta_face;
    let blend = 2.0 * b * (a * a - 2.0 * b * (a - 2.0 * b));
    // The square of a tiny `epsilon_squared` would be zero in f32.
    let shared_terms = a * a * a * a + epsilon_squared * epsilon_squared + 1e-36;
    return (shared_terms + a * blend) / (shared_terms + b * (a * a * a + blend));
}
