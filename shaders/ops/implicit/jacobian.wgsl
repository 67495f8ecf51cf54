// Assembles the preconditioner's matrix: the Jacobian of a first-order, thin-layer residual, by finite differences of
// each face's flux. A thread forms the blocks of one slot, which is a cell's place in the lines. The Rust twin has the
// equations.
// Given: face_cells, normals, face_arms, side_faces, boundary_blocks, inverse_volumes, pseudo_time_diagonal,
// damping, slot_cells, line_sides and, if the case has them, surroundings, rings, shocks, origins and rotations (read); lower,
// diagonal, upper and couplings (written); parameters.cells, .first_boundary and .step; SIZE and its square, NUMBERS; sides_of(),
// couplings_of(), convective_flux(), optionally angular_velocities, reference_mach_at(), HAS_STATE_SOURCES, TRANSPOSED,
// volume_forces.wgsl and finite_difference.wgsl.

// Row by row.
alias Block = array<Packed, SIZE>;

// An interior face, as one of its cells sees it.
struct CellFace {
    face: u32,
    riemann: ConvectiveFace,
    // From this cell's centre to the other's.
    offset: vec3<real>,
    normal: vec3<real>,
    // -1 if the cell is on the face's right.
    sign: real,
    // The coefficient of scalar dissipation, which is a speed.
    damping: real,
}

// F: the first-order flux out of the cell per unit area, with its scalar dissipation and thin-layer viscous terms. The
// second is that out of the other cell.
fn outflows(cell_face: CellFace, own: Point, other: Point) -> array<Unknowns, 2> {
    let gas = the_gas();
    var flux = convective_flux(cell_face.face, cell_face.riemann, own.state, other.state, cell_face.normal, cell_face.sign);
    // A Newton step has none, and is spared the work.
    if cell_face.damping > 0.0 {
        var jump = add(conserved(gas, own.state), times(conserved(gas, other.state), -1.0));
        if HAS_REFERENCE_MACHS {
            jump = add(jump, pseudo_compression(gas, own.state, own.state.pressure - other.state.pressure, cell_face.riemann.reference_mach));
        }
        flux = add(flux, times(jump, cell_face.damping));
    }
    if !VISCOUS {
        return array(equations_of(flux, Scalars()), equations_of(times(flux, -1.0), Scalars()));
    }
    let viscous = thin_layer_face(own, other, cell_face.offset, cell_face.normal, flux.mass);
    let whole = add(flux, viscous.flux);
    return array(equations_of(whole, viscous.scalar_flux.left), equations_of(times(whole, -1.0), viscous.scalar_flux.right));
}

// A block of M as it is stored, which for an adjoint is transposed.
fn oriented(block: Block) -> Block {
    if !TRANSPOSED {
        return block;
    }
    var result: Block;
    @unroll for (var i = 0u; i < SIZE; i++) {
        @unroll for (var j = 0u; j < SIZE; j++) {
            result[j][i] = select(block[i][j], 0.0, unknown_in(i) >= FLOW_UNKNOWNS && unknown_in(j) < FLOW_UNKNOWNS);
        }
    }
    return result;
}

fn in_source_axes(equations: Unknowns, image: u32) -> Unknowns {
    if !HAS_ROTATIONS {
        return equations;
    }
    return unknowns_of(rotated_state(flow_part(equations), transpose(load_rotations(image))), scalar_part(equations));
}

// The volume forces and the hoop terms, per volume.
fn volume_source(cell: u32, point: Point) -> Conserved {
    var source = force_source(point);
    if HAS_RINGS {
        source.momentum += hoop_force(point, load_rings(cell), real(load_shocks(cell)));
    }
    return source;
}

// The terms of the diagonal block that come from no face: pseudo-time, physical time, the forces on the cell, and the
// turbulence sources that damp their own variable. Sources that amplify it are left out, since they would weaken the
// diagonal dominance that Gauss-Seidel needs.
fn within_cell(cell: u32, variable_scales: Unknowns, column: u32) -> Unknowns {
    let own = cell_point(cell);
    let shifted = perturbed(own, perturbation(variable_scales, column));
    let pseudo_time_diagonal = load_pseudo_time_diagonal(cell);
    let volume = 1.0 / load_inverse_volumes(cell);
    let change = conserved_change(the_gas(), unknowns_of(own.state, own.scalars), unknowns_of(shifted.state, shifted.scalars));
    let pseudo_change = preconditioned(the_gas(), change, own.state, shifted.state.pressure - own.state.pressure, reference_mach_at(cell));
    var stiffness: Scalars;
    if unknown_in(column) >= FLOW_UNKNOWNS {
        let sources = scalar_sources(own, load_surroundings(cell));
        let shifted_sources = scalar_sources(shifted, load_surroundings(cell));
        @unroll for (var i = 0u; i < SCALARS; i++) {
            let decrease = sources[i] - shifted_sources[i];
            let damped = max(decrease, 0.0) + (abs(decrease) + abs(sources[i]) * parameters.step) * load_damping(1u);
            stiffness[i] = select(real(0.0), damped, unknown_in(column) == FLOW_UNKNOWNS + i);
        }
    }
    var loss = Conserved(0.0, cross(vec3<real>(load_angular_velocities(cell)), flow_part(change).velocity), 0.0);
    if HAS_STATE_SOURCES {
        loss = add(loss, add(volume_source(cell, own), times(volume_source(cell, shifted), -1.0)));
    }
    var found = equations_of(loss, stiffness);
    @unroll for (var i = 0u; i < UNKNOWNS; i++) {
        found[i] = pseudo_time_diagonal[i] * pseudo_change[i] + (load_damping(2u) * change[i] + found[i]) * volume;
    }
    return found;
}

// Another group may have left its blocks where this slot has none. `entry` is the first of its couplings that is padding.
fn clear_absent(slot: u32, has_lower: bool, has_upper: bool, entry: u32) {
    if !has_lower {
        store_lower(slot, Block());
    }
    if !has_upper {
        store_upper(slot, Block());
    }
    let couplings = couplings_of(slot);
    for (var padding = entry; padding < couplings.first + couplings.count * TILE; padding += TILE) {
        store_couplings(padding, Block());
    }
}

// The coefficient of a smoothing step's scalar dissipation, times the area of a face.
fn damping_at(cell: u32, state: Primitive) -> real {
    if load_damping(0u) == 0.0 {
        return 0.0;
    }
    let sides = sides_of(cell);
    var min_squared = real(1e36);
    for (var k = 0u; k < sides.count; k++) {
        let normal = load_normals(load_side_faces(sides.first + k * TILE) / 2u);
        min_squared = min(min_squared, select(min_squared, dot(normal, normal), dot(normal, normal) > 0.0));
    }
    let spectral_radius = sqrt(dot(state.velocity, state.velocity)) + sound_speed(the_gas(), state) * reference_mach_at(cell);
    return load_damping(0u) * spectral_radius * sqrt(min_squared);
}

fn kernel(slot: u32) {
    let cell = load_slot_cells(slot);
    if cell == parameters.cells {
        clear_absent(slot, false, false, couplings_of(slot).first);
        return;
    }
    let own = thin(cell);
    let variable_scales = variable_scales_at(own);
    let line_sides = load_line_sides(slot);
    let per_step = 1.0 / parameters.step;
    var diagonal: Block;
    for (var j = 0u; j < SIZE; j++) {
        let column = derivative(within_cell(cell, variable_scales, j), Unknowns(), per_step);
        @unroll for (var i = 0u; i < SIZE; i++) {
            diagonal[i][j] = column[i];
        }
    }

    let sides = sides_of(cell);
    let damping = damping_at(cell, own.state);
    var entry = couplings_of(slot).first;
    // Each side is fetched a turn early, since so few threads run at once that none would hide the wait.
    var next_side = load_side_faces(sides.first);
    var next_cells = load_face_cells(next_side / 2u);
    for (var k = 0u; k < sides.count; k++) {
        let side = next_side;
        let cells = next_cells;
        next_side = load_side_faces(sides.first + min(k + 1u, sides.count - 1u) * TILE);
        next_cells = load_face_cells(next_side / 2u);
        let face = side / 2u;
        if face >= parameters.first_boundary {
            @unroll for (var at = 0u; at < NUMBERS; at++) {
                diagonal[at / SIZE][at % SIZE] += boundary_blocks_data[boundary_blocks_index(face - parameters.first_boundary, at)];
            }
        }
        // Neither a boundary face nor the dummy face before them, which pads the tables, has another cell.
        if face + 1u >= parameters.first_boundary {
            continue;
        }
        let sign = select(real(1.0), real(-1.0), side % 2u == 1u);
        let arms = load_face_arms(face);
        let normal = load_normals(face);
        let per_area = inverseSqrt(dot(normal, normal));
        let cell_face = CellFace(face, convective_face(cells), vec3<real>(arms.left - arms.right) * sign, normal * (sign * per_area), sign, damping * per_area);
        let row = across(cells, side);
        let other = thin(row);
        let base = outflows(cell_face, own, other);
        let factor = dot(normal, normal) * per_area * per_step;
        for (var j = 0u; j < SIZE; j++) {
            let column = derivative(outflows(cell_face, perturbed(own, perturbation(variable_scales, j)), other)[0], base[0], factor);
            @unroll for (var i = 0u; i < SIZE; i++) {
                diagonal[i][j] += column[i];
            }
        }

        var origin = vec2(parameters.cells, 0u);
        if row >= parameters.cells {
            origin = load_origins(row - parameters.cells);
        }
        var block: Block;
        let other_variable_scales = variable_scales_at(other);
        for (var j = 0u; j < SIZE; j++) {
            var column: Packed;
            if TRANSPOSED {
                let found = outflows(cell_face, perturbed(own, perturbation(variable_scales, j)), other)[1];
                column = derivative(in_source_axes(found, origin.y), in_source_axes(base[1], origin.y), factor);
            } else {
                var change = perturbation(other_variable_scales, j);
                if HAS_ROTATIONS && origin.y != 0u {
                    change = unknowns_of(rotated_state(flow_part(change), load_rotations(origin.y)), scalar_part(change));
                }
                column = derivative(outflows(cell_face, own, perturbed(other, change))[0], base[0], factor);
            }
            @unroll for (var i = 0u; i < SIZE; i++) {
                block[i][j] = column[i];
            }
        }
        // In a periodic passage one cell wide, a cell is its own neighbour, and that block joins the diagonal.
        if origin.x == cell {
            @unroll for (var at = 0u; at < NUMBERS; at++) {
                diagonal[at / SIZE][at % SIZE] += block[at / SIZE][at % SIZE];
            }
        } else if k == line_sides.x {
            store_lower(slot, oriented(block));
        } else if k == line_sides.y {
            store_upper(slot, oriented(block));
        } else {
            store_couplings(entry, oriented(block));
            entry += TILE;
        }
    }
    clear_absent(slot, line_sides.x < sides.count, line_sides.y < sides.count, entry);
    store_diagonal(slot, oriented(diagonal));
}
