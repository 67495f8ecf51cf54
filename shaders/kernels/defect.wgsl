fn kernel(cell: u32) {
    let change = change_in_amounts(load_base(cell), unknowns_of(load_state(cell), load_turbulence(cell)));
    let inertia = load_inertia(cell);
    let weights = load_weights(cell);
    let before = load_base_residual(cell);
    let per_reach = load_reach(0u) / parameters.step;
    var defect = load_residual(cell);
    for (var i = 0u; i < 7u; i++) {
        if PROBE {
            defect[i] = (defect[i] - before[i] + inertia[i] * change[i]) * per_reach * weights[i];
        } else {
            defect[i] = (defect[i] + inertia[i] * change[i]) * weights[i];
        }
    }
    store_defect(cell, packed(defect));
}
