// With no slopes, a face sees only the difference between its two cells.
fn thin(cell: u32) -> Point {
    var point = point_at(cell);
    point.transport.slopes = Slopes();
    return point;
}

// One unknown moved by a finite difference, as a ghost with this rotation feels it. The viscosities stay.
fn nudged(point: Point, unknown: u32, rotation: u32) -> Point {
    var change: Unknowns;
    var sizes = sizes_at(point);
    change[unknown] = parameters.step * sizes[unknown];
    var by = flow_part(change);
    if HAS_ROTATIONS && rotation > 0u {
        by = turned_state(by, load_rotations(rotation));
    }
    let state = Primitive(point.state.density + by.density, point.state.velocity + by.velocity, point.state.pressure + by.pressure);
    return Point(state, point.turbulence + vec2(change[5], change[6]), point.transport);
}

// A face, as one of its cells sees it.
struct Seen {
    face: u32,
    // To the other cell, or to a boundary face.
    offset: vec3<real>,
    normal: vec3<real>,
    // -1 if the cell is on the face's right.
    sign: real,
    // A speed of scalar dissipation.
    damping: real,
}

// Per area.
fn outflow(seen: Seen, own: Point, other: Point) -> Unknowns {
    if seen.face >= parameters.first_boundary {
        let index = seen.face - parameters.first_boundary;
        let found = on_boundary(load_kinds(index), own, own.state, load_given(index), seen.offset, seen.normal);
        return equations_of(found.surface.flux, found.exchange);
    }
    let gas = the_gas();
    let fall = add(conserved(gas, own.state), times(conserved(gas, other.state), -1.0));
    let upwind = inviscid_flux(seen.face, load_face_cells(seen.face), own.state, other.state, seen.normal, seen.sign);
    let flux = add(upwind, times(fall, seen.damping));
    if !VISCOUS {
        return equations_of(flux, vec2<real>());
    }
    let viscous = viscous_face(own, other, seen.offset, seen.normal, flux.mass);
    return equations_of(add(flux, viscous.flux), viscous.exchange.left);
}

fn kernel(slot: u32) {
    let cell = load_slot_cells(slot);
    if cell == parameters.cells {
        return;
    }
    let own = thin(cell);
    let turns = load_turns(slot);
    var weights = load_weights(cell);
    var inertia = load_inertia(cell);
    var diagonal: array<Unknowns, SIZE>;

    // Time, pseudo-time, the frame, and those sources that damp.
    // The others would take from the diagonal what relaxation needs.
    let whole = point_at(cell);
    let sources = turbulence_sources(whole, load_distances(cell));
    for (var j = 0u; j < SIZE; j++) {
        let moved = nudged(whole, j, 0u);
        var change = change_in_amounts(unknowns_of(own.state, own.turbulence), unknowns_of(moved.state, moved.turbulence));
        var turning = unknowns_of(Primitive(0.0, cross(the_spin(), flow_part(change).velocity), 0.0), vec2<real>());
        for (var i = 0u; i < SIZE; i++) {
            diagonal[j][i] = inertia[i] * change[i] + (load_damping(2u) * change[i] + turning[i]) / load_inverse_volumes(cell);
        }
        if j >= 5u {
            let fall = sources - turbulence_sources(moved, load_distances(cell));
            let stiffness = max(fall, vec2<real>()) + (abs(fall) + abs(sources) * parameters.step) * load_damping(1u);
            diagonal[j][j] += select(stiffness.x, stiffness.y, j == 6u) / load_inverse_volumes(cell);
        }
    }

    let sides = sides_of(cell);
    var least_area = real(1e30);
    for (var k = 0u; k < sides.count; k++) {
        let normal = load_normals(load_side_faces(sides.first + k * TILE) / 2u);
        least_area = min(least_area, select(least_area, sqrt(dot(normal, normal)), dot(normal, normal) > 0.0));
    }
    let damping = load_damping(0u) * sizes_at(own)[1] * least_area;
    var entry = couplings_of(slot).first;
    for (var k = 0u; k < sides.count; k++) {
        let side = load_side_faces(sides.first + k * TILE);
        let face = side / 2u;
        if face + 1u == parameters.first_boundary {
            break;
        }
        let interior = face < parameters.first_boundary;
        let sign = select(real(1.0), real(-1.0), side % 2u == 1u);
        let arms = load_face_arms(face);
        let normal = load_normals(face);
        let area = sqrt(dot(normal, normal));
        let seen = Seen(face, vec3<real>(select(arms.left, arms.left - arms.right, interior)) * sign, normal * (sign / area), sign, damping / area);
        let row = across(load_face_cells(face), side);
        let other = thin(row);
        var origin = vec2(parameters.cells, 0u);
        if row >= parameters.cells {
            origin = load_origins(row - parameters.cells);
        }
        // In a passage one cell wide, a cell is its own neighbour.
        let is_own = origin.x == cell;

        // The first pass is at the base, then come the cell's own unknowns, then its neighbour's.
        var base: Unknowns;
        for (var turn = 0u; turn <= select(SIZE, 2u * SIZE, interior); turn++) {
            let j = (turn + SIZE - 1u) % SIZE;
            var near = own;
            var far = other;
            if turn > SIZE {
                far = nudged(other, j, origin.y);
            } else if turn > 0u {
                near = nudged(own, j, 0u);
            }
            let found = outflow(seen, near, far);
            if turn == 0u {
                base = found;
                continue;
            }
            for (var i = 0u; i < SIZE; i++) {
                let change = (found[i] - base[i]) * area;
                let value = f32(change * weights[i] / parameters.step);
                if turn <= SIZE || is_own {
                    diagonal[j][i] += change;
                } else if k == turns.x {
                    lower_data[lower_index(slot, i * SIZE + j)] = value;
                } else if k == turns.y {
                    upper_data[upper_index(slot, i * SIZE + j)] = value;
                } else {
                    couplings_data[couplings_index(entry, i * SIZE + j)] = value;
                }
            }
        }
        entry += select(0u, TILE, interior && !is_own && k != turns.x && k != turns.y);
    }

    for (var i = 0u; i < SIZE; i++) {
        for (var j = 0u; j < SIZE; j++) {
            diagonal_data[diagonal_index(slot, i * SIZE + j)] = f32(diagonal[j][i] * weights[i] / parameters.step);
            if turns.x >= sides.count {
                lower_data[lower_index(slot, i * SIZE + j)] = 0.0;
            }
            if turns.y >= sides.count {
                upper_data[upper_index(slot, i * SIZE + j)] = 0.0;
            }
        }
    }
}
