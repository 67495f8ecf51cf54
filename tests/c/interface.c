/* Tests the C interface: the solver on a mesh in arrays, the kernels in f32, and each kind of refusal.
 *
 * usage: interface [DEVICE]
 * It writes the folder `results`. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "faceflux.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EXPECT(holds) expect(holds, #holds, __LINE__)
#define OK(call) EXPECT((call) == FF_OK)
#define REFUSED(call, words) EXPECT((call) == FF_ERROR_INPUT && strstr(ff_last_error(), words) != NULL)

enum { CELLS = 8, NODES = 2 * (CELLS + 1) };

static const char *device;

/* Still gas conducts heat between two walls, which are a millimetre apart. */
static const char CONDUCTION[] = "physics.model = 'laminar'\n"
                                 "gas.viscosity = 0.001\n"
                                 "initial = { pressure = 1e5, temperature = 300 }\n"
                                 "source.mass = 0\n"
                                 "boundary.floor = { type = 'wall', temperature = 300 }\n"
                                 "boundary.roof = { type = 'wall', temperature = 310 }\n"
                                 "boundary.unnamed.type = 'symmetry'\n";
static const double GAP = 1e-3, GAS_CONSTANT = 287.058, CONDUCTIVITY = 0.001 * 3.5 * 287.058 / 0.72;

static void expect(int holds, const char *text, int line) {
    if (holds) return;
    fprintf(stderr, "interface.c:%d: failed: %s\nthe last error: %s\n", line, text, ff_last_error());
    exit(1);
}

static int is_near(double found, double exact, double tolerance) {
    return fabs(found - exact) <= tolerance * fabs(exact);
}

/* A stack of squares. */
static ff_mesh *make_stack(void) {
    double nodes[2 * NODES];
    uint32_t corners[CELLS], cell_nodes[4 * CELLS], i;
    const uint32_t two = 2, floor_nodes[] = {0, 1}, roof_nodes[] = {NODES - 2, NODES - 1}, turn[] = {0, 1, 3, 2};
    ff_mesh *mesh;
    for (i = 0; i < NODES; ++i) nodes[2 * i] = i % 2 * GAP / CELLS, nodes[2 * i + 1] = i / 2 * GAP / CELLS;
    for (i = 0; i < 4 * CELLS; ++i) corners[i / 4] = 4, cell_nodes[i] = i / 4 * 2 + turn[i % 4];

    REFUSED(ff_mesh_new(4, nodes, COUNT(nodes), corners, CELLS, cell_nodes, COUNT(cell_nodes), &mesh), "not 2 or 3");
    REFUSED(ff_mesh_new(2, nodes, 5, corners, CELLS, cell_nodes, COUNT(cell_nodes), &mesh), "no whole rows");
    REFUSED(ff_mesh_new(2, nodes, COUNT(nodes), corners, CELLS, cell_nodes, 7, &mesh), "adds up to 32");
    OK(ff_mesh_new(2, nodes, COUNT(nodes), corners, CELLS, cell_nodes, COUNT(cell_nodes), &mesh));
    OK(ff_mesh_add_boundary(mesh, "floor", &two, 1, floor_nodes, 2));
    OK(ff_mesh_add_boundary(mesh, "roof", &two, 1, roof_nodes, 2));
    return mesh;
}

/* The flow through a duct falls with the root of its total temperature. */
static void test_design(void) {
    static const char DUCT[] = "mesh.box.cubes = [3, 1]\n"
                               "boundary.xmin = { type = 'inlet', total_pressure = 1e5, total_temperature = 300 }\n"
                               "boundary.xmax = { type = 'outlet', pressure = 9e4 }\n"
                               "boundary.ymin.type = 'wall'\n"
                               "boundary.ymax.type = 'wall'\n";
    double before[3 * 8], after[3 * 8], moves[3 * 8] = {0}, derivative, flow, uncertainty;
    ff_solver *solver;
    size_t nodes, node;

    OK(ff_solver_new(device, DUCT, NULL, NULL, &solver));
    OK(ff_solver_run(solver, NULL));
    OK(ff_solver_gradient(solver, "boundaries.xmax.mass_flow", "boundary.xmin.total_temperature", &derivative, 1, &flow,
                          &uncertainty));
    EXPECT(is_near(derivative, -0.5 * flow / 300, 1e-5) && uncertainty < 1e-5);
    REFUSED(ff_solver_gradient(solver, "cd", "mesh.scale", &derivative, 1, NULL, NULL), "no gradient by");

    OK(ff_solver_wall_nodes(solver, &nodes));
    EXPECT(nodes == 8);
    OK(ff_solver_read_wall_nodes(solver, before, COUNT(before)));
    for (node = 0; node < nodes; node++) moves[3 * node + 1] = 0.1 * before[3 * node] * (1 - before[3 * node]);
    OK(ff_solver_move_walls(solver, moves, COUNT(moves)));
    OK(ff_solver_read_wall_nodes(solver, after, COUNT(after)));
    for (node = 0; node < COUNT(moves); node++) EXPECT(fabs(after[node] - before[node] - moves[node]) < 1e-12);
    REFUSED(ff_solver_move_walls(solver, moves, 3), "8 wall nodes");
    ff_free(solver);
}

static void test_conduction(void) {
    double state[5 * CELLS], centres[3 * CELLS], source[5 * CELLS] = {0}, roof = 330, floor_flux, roof_flux;
    ff_mesh *mesh = make_stack();
    ff_solver *solver;
    size_t cells, unknowns, faces, iteration, needed, cell;
    int progress;
    char *summary;

    OK(ff_solver_new(device, CONDUCTION, "steady.orders=9\n\nnumerics.limiter=none", mesh, &solver));
    ff_free(mesh);
    OK(ff_solver_shape(solver, &cells, &unknowns));
    OK(ff_solver_boundary_faces(solver, "roof", &faces));
    EXPECT(cells == CELLS && unknowns == 5 && faces == 1);
    OK(ff_solver_advance(solver, 2));
    OK(ff_solver_sync(solver, &progress, &iteration, NULL, NULL));
    EXPECT(progress == FF_RUNNING && iteration == 2);

    OK(ff_solver_set_boundary(solver, "roof", FF_SET_TEMPERATURE, &roof, 1));
    OK(ff_solver_run(solver, &progress));
    EXPECT(progress == FF_CONVERGED);
    OK(ff_solver_read_cells(solver, FF_CELL_STATE, state, COUNT(state)));
    OK(ff_solver_read_cells(solver, FF_CELL_CENTRES, centres, COUNT(centres)));
    for (cell = 0; cell < CELLS; ++cell) {
        const double temperature = state[5 * cell + 4] / state[5 * cell] / GAS_CONSTANT;
        EXPECT(is_near(temperature, 300 + 30 * centres[3 * cell + 1] / GAP, 1e-3));
    }
    OK(ff_solver_read_boundary(solver, "roof", FF_FACE_HEAT_FLUX, &roof_flux, 1));
    EXPECT(is_near(roof_flux, CONDUCTIVITY * 30 / GAP, 1e-2));

    OK(ff_solver_summary(solver, NULL, 0, &needed));
    summary = malloc(needed);
    REFUSED(ff_solver_summary(solver, summary, needed - 1, NULL), "room");
    OK(ff_solver_summary(solver, summary, needed, NULL));
    EXPECT(strlen(summary) == needed - 1 && strstr(summary, "\"converged\"") != NULL);
    free(summary);

    /* The heat of a source leaves through the walls. */
    for (cell = 0; cell < CELLS; ++cell) source[5 * cell + 4] = 1e7;
    OK(ff_solver_set_source(solver, source, COUNT(source)));
    OK(ff_solver_set_state(solver, state, COUNT(state)));
    OK(ff_solver_run(solver, NULL));
    OK(ff_solver_read_boundary(solver, "floor", FF_FACE_HEAT_FLUX, &floor_flux, 1));
    OK(ff_solver_read_boundary(solver, "roof", FF_FACE_HEAT_FLUX, &roof_flux, 1));
    EXPECT(is_near(floor_flux + roof_flux, -1e7 * GAP, 1e-3));

    REFUSED(ff_solver_read_cells(solver, FF_CELL_STATE, state, COUNT(state) - 1), "not 40");
    REFUSED(ff_solver_read_cells(solver, FF_CELL_STATE, NULL, COUNT(state)), "`values` is null");
    REFUSED(ff_solver_read_cells(solver, -1, state, COUNT(state)), "`field` is -1");
    REFUSED(ff_solver_set_state(solver, state, 5), "not 8 rows of 5");
    REFUSED(ff_solver_set_boundary(solver, "attic", FF_SET_TEMPERATURE, &roof, 1), "attic");
    REFUSED(ff_solver_set_boundary(solver, "roof", FF_SET_TEMPERATURE, state, 2), "1 faces");
    REFUSED(ff_solver_set_boundary(solver, NULL, FF_SET_TEMPERATURE, &roof, 1), "`name` is null");
    ff_free(solver);
}

static void test_changes(void) {
    double roof_flux, state[5 * CELLS], restarted[5 * CELLS];
    ff_mesh *mesh = make_stack();
    ff_solver *solver, *other;
    size_t first, second;
    int progress;

    OK(ff_solver_new(device, CONDUCTION, "steady.max_iterations=2", mesh, &solver));
    OK(ff_solver_run(solver, &progress));
    OK(ff_solver_sync(solver, NULL, &first, NULL, NULL));
    OK(ff_solver_set(solver, "boundary.roof.temperature=320"));
    OK(ff_solver_run(solver, NULL));
    OK(ff_solver_sync(solver, NULL, &second, NULL, NULL));
    EXPECT(progress == FF_ITERATION_LIMIT && first == 2 && second == 4);

    REFUSED(ff_solver_set(solver, "boundary.roof.heat_flux=100"), "boundary.roof.temperature=unset");
    REFUSED(ff_solver_set(solver, NULL), "`settings` is null");
    OK(ff_solver_set(solver, "steady.max_iterations=unset\ngas.viscosity=0.002"));
    OK(ff_solver_run(solver, &progress));
    OK(ff_solver_read_boundary(solver, "roof", FF_FACE_HEAT_FLUX, &roof_flux, 1));
    EXPECT(progress == FF_CONVERGED && is_near(roof_flux, 2 * CONDUCTIVITY * 20 / GAP, 1e-2));

    OK(ff_solver_write(solver, "results"));
    OK(ff_solver_new(device, CONDUCTION, "boundary.roof.temperature=320\ngas.viscosity=0.002", mesh, &other));
    REFUSED(ff_solver_restart(other, "no such checkpoint.h5"), "cannot read the checkpoint");
    OK(ff_solver_restart(other, "results"));
    OK(ff_solver_read_cells(solver, FF_CELL_STATE, state, COUNT(state)));
    OK(ff_solver_read_cells(other, FF_CELL_STATE, restarted, COUNT(restarted)));
    EXPECT(memcmp(state, restarted, sizeof state) == 0);
    EXPECT(ff_solver_write(solver, "results/summary.json") == FF_ERROR_OUTPUT);
    ff_free(other);
    ff_free(solver);
    ff_free(mesh);
}

static void test_bad_cases(void) {
    const uint32_t two = 2, far_nodes[] = {0, 1000};
    ff_mesh *mesh = make_stack();
    ff_solver *solver = (ff_solver *)mesh;
    REFUSED(ff_solver_new(device, "mesh = [", NULL, NULL, &solver), "TOML");
    EXPECT(solver == NULL);
    REFUSED(ff_solver_new(device, CONDUCTION, "numerics.flux=row", mesh, &solver), "roe");
    REFUSED(ff_solver_new(device, CONDUCTION, NULL, NULL, &solver), "mesh");
    REFUSED(ff_solver_new(device, NULL, NULL, mesh, &solver), "`text` is null");
    REFUSED(ff_solver_new(device, "\xff", NULL, mesh, &solver), "UTF-8");
    REFUSED(ff_solver_new(device, CONDUCTION, NULL, mesh, NULL), "`out` is null");
    REFUSED(ff_solver_load(device, "no such case.toml", NULL, NULL, &solver), "no such case.toml");
    REFUSED(ff_solver_advance(NULL, 1), "`solver` is null");
    REFUSED(ff_solver_advance((ff_solver *)mesh, 1), "is an ff_mesh, not an ff_solver");
    EXPECT(ff_solver_new("no such adapter", CONDUCTION, NULL, mesh, &solver) != FF_OK);
    OK(ff_mesh_add_boundary(mesh, "far", &two, 1, far_nodes, 2));
    REFUSED(ff_solver_new(device, CONDUCTION, NULL, mesh, &solver), "node 1000");
    ff_free(mesh);
}

static ff_array *upload(const ff_context *context, const float *values, size_t rows, size_t width) {
    ff_array *array;
    OK(ff_array_new(context, rows, width, &array));
    OK(ff_array_write_f32(array, values, rows * width));
    OK(ff_array_update_device(array));
    return array;
}

static void test_arrays(const ff_context *context) {
    float values[] = {1, -5, 2};
    double result, doubles[3] = {0};
    ff_array *array = upload(context, values, 3, 1), *other = upload(context, values, 3, 1), *wide;
    ff_context *wide_context;
    size_t rows;

    OK(ff_array_shape(array, &rows, NULL));
    EXPECT(rows == 3);
    EXPECT(ff_array_sums(array, &result, 1) == FF_OK && result == -2);
    EXPECT(ff_array_largest(array, &result, 1) == FF_OK && result == 5);
    EXPECT(ff_array_dots(array, array, &result, 1) == FF_OK && result == 30);

    OK(ff_array_advance(array, 0.5, other, other));
    REFUSED(ff_array_read_f32(array, values, 3), "stale");
    OK(ff_array_update_host(array));
    OK(ff_array_read_f32(array, values, 3));
    EXPECT(values[0] == 0.5 && values[1] == -17.5 && values[2] == 0);
    OK(ff_array_write_f32(array, values, 3));
    REFUSED(ff_array_sums(array, &result, 1), "stale");
    OK(ff_array_update_device(array));

    REFUSED(ff_array_advance(array, 0.5, other, array), "`outflow` is also another argument");
    REFUSED(ff_array_advance(array, 0.5, NULL, other), "`paces` is null");
    REFUSED(ff_array_write_f32(array, NULL, 3), "`values` is null");
    REFUSED(ff_array_write_f32(array, values, 2), "not 3 rows of 1");
    REFUSED(ff_array_write_f32(array, values, SIZE_MAX), "cannot have");
    REFUSED(ff_array_read_f32(array, values, 2), "not 3");
    REFUSED(ff_array_new(context, SIZE_MAX, 2, &wide), "more than");
    REFUSED(ff_array_write_f64(array, doubles, 3), "in f32, not an ff_array in f64");
    REFUSED(ff_array_read_f64(array, doubles, 3), "in f32, not an ff_array in f64");

    /* An array outlives its context's handle. */
    REFUSED(ff_context_new(NULL, 16, &wide_context), "FF_F32");
    OK(ff_context_new(NULL, FF_F64, &wide_context));
    OK(ff_array_new(wide_context, 3, 1, &wide));
    ff_free(wide_context);
    EXPECT(ff_array_sums(wide, &result, 1) == FF_OK && result == 0);
    REFUSED(ff_array_dots(array, wide, &result, 1), "`other` is an ff_array in f64");
    ff_free(wide), ff_free(other), ff_free(array);
}

/* A right angle about z takes x to y. */
static void test_rotation(const ff_context *context) {
    float states[] = {1, 2, 0, 0, 3, 0, 0, 0, 0, 0};
    const double rotation[] = {0, -1, 0, 1, 0, 0, 0, 0, 1};
    const uint32_t source = 0;
    ff_array *array = upload(context, states, 2, 5);
    ff_periodic *seam;
    REFUSED(ff_periodic_new(context, 1, &source, 1, rotation, 4, &seam), "not 3 rows of 3");
    OK(ff_periodic_new(context, 1, &source, 1, rotation, 9, &seam));
    REFUSED(ff_periodic_copy(seam, array, 3), "`rows` is 3");
    OK(ff_periodic_copy(seam, array, FF_ROWS_STATES));
    OK(ff_array_update_host(array));
    OK(ff_array_read_f32(array, states, 10));
    EXPECT(states[5] == 1 && states[6] == 0 && states[7] == 2 && states[9] == 3);
    ff_free(seam), ff_free(array);
}

/* One cell of one edge, with a tension of 3 and a shear of 4. */
static void test_given_weights(const ff_context *context) {
    const float one = 1, zero = 0;
    const uint32_t edge_count = 1, cell_edges[] = {0, 99};
    const double a[] = {3, 0}, b[] = {4, 0}, length = 4;
    ff_array *u = upload(context, &one, 1, 1), *v = upload(context, &zero, 1, 1), *found = upload(context, &zero, 1, 1);
    ff_weights *weights;
    ff_smagorinsky *smagorinsky;
    double viscosity;
    OK(ff_weights_new(1, &edge_count, 1, cell_edges, 2, a, 2, b, 2, &weights));
    OK(ff_smagorinsky_new(context, weights, 1, 0.5, &length, 1, INFINITY, &smagorinsky));
    REFUSED(ff_smagorinsky_apply(smagorinsky, u, v, u), "`viscosity` is also another argument");
    OK(ff_smagorinsky_apply(smagorinsky, u, v, found));
    EXPECT(ff_array_sums(found, &viscosity, 1) == FF_OK && is_near(viscosity, 20, 1e-6));
    ff_free(smagorinsky), ff_free(weights), ff_free(found), ff_free(v), ff_free(u);
}

static void test_zero_pivot(const ff_context *context) {
    const uint32_t length = 4;
    float values[] = {1, 2, 3, 4};
    double sum;
    ff_array *zeros[3], *spare = upload(context, values, 4, 1);
    ff_tridiagonal *systems;
    size_t i;
    for (i = 0; i < 3; ++i) OK(ff_array_ragged(context, &length, 1, 1, &zeros[i]));
    REFUSED(ff_tridiagonal_new(context, &length, 1, 1, FF_OPEN, 2, &systems), "`method` is 2");
    OK(ff_tridiagonal_new(context, &length, 1, 1, FF_CLOSED, FF_CYCLIC_REDUCTION, &systems));
    REFUSED(ff_tridiagonal_factor(systems, zeros[0], zeros[1], zeros[0]), "`upper` is also another argument");
    OK(ff_tridiagonal_factor(systems, zeros[0], zeros[1], zeros[2]));
    OK(ff_array_copy(zeros[0], spare));
    OK(ff_context_submit(context));
    REFUSED(ff_context_wait(context), "pivot");
    REFUSED(ff_array_update_host(zeros[0]), "spoilt");
    OK(ff_array_overlook_fault(zeros[0]));
    EXPECT(ff_array_sums(zeros[0], &sum, 1) == FF_OK && sum == 10);
    ff_free(spare);
    for (i = 0; i < 3; ++i) ff_free(zeros[i]);
    ff_free(systems);
}

static void test_scheme_words(void) {
    ff_euler *euler;
    REFUSED(ff_euler_new(1, 1, 1, &euler), "gamma");
    OK(ff_euler_new(1.4, 1, 1, &euler));
    REFUSED(ff_euler_set_flux(euler, "row"), "roe, hllc");
    REFUSED(ff_euler_set_limiter(euler, "none", -1), "threshold");
    ff_free(euler);
}

int main(int count, char **arguments) {
    ff_context *context;
    device = count > 1 ? arguments[1] : NULL;
    EXPECT(*ff_last_error() == 0 && strchr(ff_version(), '.') != NULL);
    ff_free(NULL);
    REFUSED(ff_set_threads(0), "`count` is 0");
    OK(ff_set_threads(3));
    test_conduction();
    test_design();
    REFUSED(ff_set_threads(1), "3 threads have been started");
    test_changes();
    test_bad_cases();
    test_scheme_words();
    OK(ff_context_new(device, FF_F32, &context));
    test_arrays(context);
    test_rotation(context);
    test_given_weights(context);
    test_zero_pivot(context);
    ff_free(context);
    return 0;
}
