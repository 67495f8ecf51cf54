fn kernel(thread: u32) {
    let face = parameters.first_face + thread;
    let cells = load_face_cells(face);
    let through = flux_through(face, cells);
    deposit(face, cells, through.flux, through.area);
}
