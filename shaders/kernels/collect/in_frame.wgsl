// With what a turning frame adds.
fn outflow_in_frame(cell: u32, state: Primitive) -> Conserved {
    if !TURNS {
        return net_outflow(cell);
    }
    return with_turning(net_outflow(cell), state.velocity * state.density, the_spin(), load_inverse_volumes(cell));
}
