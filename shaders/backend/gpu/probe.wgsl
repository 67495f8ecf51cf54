// Iterates the logistic map, whose time is all arithmetic. The last line changes nothing if roots and quotients are right.
// Given: values (updated); parameters.growth, .crowding, .zero and .steps.

fn kernel(thread: u32) {
    var x = load_values(thread);
    for (var step = 0u; step < parameters.steps; step++) {
        x *= parameters.growth - parameters.crowding * x;
    }
    store_values(thread, x / sqrt(x) * sqrt(x) + sqrt(parameters.zero * x));
}
