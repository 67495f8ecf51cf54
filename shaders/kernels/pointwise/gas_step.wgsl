fn kernel(row: u32) {
    let factor = load_step(0u) * load_paces(row);
    let state = advanced(the_gas(), load_result(row), times(load_operand(row), -factor));
    store_result(row, state);
    check_gas(row, state);
}
