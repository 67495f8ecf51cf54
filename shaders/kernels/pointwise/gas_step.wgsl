fn kernel(row: u32) {
    let factor = load_step(0u) * load_paces(row);
    store_result(row, advanced(the_gas(), load_result(row), times(load_operand(row), -factor)));
}
