// Every load comes before the first store: mixing them is several times slower.
fn kernel(cell: u32) {
    let gas = the_gas();
    let step = load_clock(0u).step;
    let state = load_state(cell);
    var change = times(outflow_in_frame(cell, state), -parameters.weight * step * load_pace(cell));
    if HAS_START {
        let back = add(conserved(gas, load_start(cell)), times(conserved(gas, state), -1.0));
        change = add(change, times(back, parameters.keep));
    }
    let next = advanced(gas, state, change);
    let fault = fault_in(next);

    clear_outflow(cell);
    if step <= 0.0 {
        return;
    }
    store_saved(cell, state);
    if fault == 0u {
        store_state(cell, next);
    } else {
        report(parameters.stage, cell, fault);
    }
}
