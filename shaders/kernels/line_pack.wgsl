fn kernel(slot: u32) {
    let inverse = load_diagonal(slot);
    store_halved_lower(slot, halved(block_product(inverse, load_lower(slot))));
    // Factoring has multiplied this one.
    store_halved_upper(slot, halved(load_upper(slot)));
    let couplings = couplings_of(slot);
    for (var k = 0u; k < couplings.count; k++) {
        let entry = couplings.first + k * TILE;
        store_halved_couplings(entry, halved(block_product(inverse, load_couplings(entry))));
    }
}
