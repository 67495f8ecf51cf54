fn kernel(face: u32) {
    let cells = load_face_cells(face);
    let through = flux_through(face, cells);
    deposit(face, cells, through.flux, through.area);
}
