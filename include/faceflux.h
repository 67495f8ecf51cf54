/* The C interface of faceflux: the whole solver, and single kernels on the caller's arrays. See docs/c.md.
 *
 * - A function that returns an int returns FF_OK or an FF_ERROR_ code. ff_last_error then gives the cause.
 * - A buffer is followed by its count of numbers, not of bytes or rows. It may be NULL if that is 0.
 *   No pointer is kept after a call. Tables lie row after row, indices count from 0.
 * - A string is UTF-8, and ends in a zero.
 * - A new handle goes to `out`, which is NULL after a failure. Any other place for a single result may be NULL.
 * - A handle is NULL, or comes from this library and has not been freed.
 * - `device` is NULL or "cpu"; "gpu" for the best hardware GPU; "auto" for that if there is one, else the CPU;
 *   or part of an adapter's name. */
#ifndef FACEFLUX_H
#define FACEFLUX_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ff_mesh ff_mesh;
typedef struct ff_solver ff_solver;
typedef struct ff_context ff_context;
typedef struct ff_array ff_array;
typedef struct ff_euler ff_euler;
typedef struct ff_faces ff_faces;
typedef struct ff_periodic ff_periodic;
typedef struct ff_tridiagonal ff_tridiagonal;
typedef struct ff_weights ff_weights;
typedef struct ff_smagorinsky ff_smagorinsky;

/* ---- Errors and handles ---- */

enum {
    FF_OK = 0,
    FF_ERROR_INPUT = 1,   /* An argument, a case or a mesh is wrong. */
    FF_ERROR_DEVICE = 2,  /* The GPU is missing, lost or refused the work, or memory ran out. */
    FF_ERROR_OUTPUT = 3,  /* A file could not be written. */
    FF_ERROR_INTERNAL = 4 /* A bug in faceflux. What the call was changing can then only be freed. */
};

/* The cause of this thread's last failure, or "". It lasts until the thread's next failure. */
const char *ff_last_error(void);

/* The library's version, as "major.minor.patch". */
const char *ff_version(void);

/* Frees a handle of any kind, or does nothing for NULL. Handles may be freed in any order. */
void ff_free(void *handle);

/* Sets the number of threads on the CPU, which is by default one for each core. They start with the first solver or
 * context, and after that another number is an error. */
int ff_set_threads(size_t count);

/* ---- The whole solver, in SI ---- */

/* `nodes` has `dimension` coordinates for each node. `cell_nodes` lists each cell's nodes in turn, in the order of SU2
 * files, and `corners` says how many each has: 3 or more in 2D, and 4, 5, 6 or 8 in 3D. Indices and geometry are
 * checked when a solver takes the mesh. */
int ff_mesh_new(int dimension, const double *nodes, size_t nodes_count, const uint32_t *corners, size_t cells,
                const uint32_t *cell_nodes, size_t cell_nodes_count, ff_mesh **out);

/* Names some faces, which are listed as cells are. In 2D each has 2 corners. */
int ff_mesh_add_boundary(ff_mesh *mesh, const char *name, const uint32_t *corners, size_t faces,
                         const uint32_t *face_nodes, size_t face_nodes_count);

/* From the text of a case. `settings` is NULL, or has a KEY=VALUE on each line. Unless `mesh` is NULL, a copy of it
 * takes the place of the case's [mesh], which may then be left out. It is in metres, whatever mesh.scale says. */
int ff_solver_new(const char *device, const char *text, const char *settings, const ff_mesh *mesh, ff_solver **out);

/* The same, from a case file. */
int ff_solver_load(const char *device, const char *path, const char *settings, const ff_mesh *mesh, ff_solver **out);

/* Changes any keys of the case but those of its mesh, and keeps the flow. `settings` has a KEY=VALUE or KEY=unset on
 * each line. If the equations change, steady.max_iterations counts anew. After FF_ERROR_INPUT, nothing has changed.
 * The summary has any warnings. Another physics.model may change the width of the state. */
int ff_solver_set(ff_solver *solver, const char *settings);

/* Takes the flow from a checkpoint, or from the one in a folder of results, as `faceflux run --restart` does. */
int ff_solver_restart(ff_solver *solver, const char *path);

/* Writes the present state to a folder, with all the files of `faceflux run`. The checkpoint is among them. */
int ff_solver_write(ff_solver *solver, const char *folder);

/* The rows and the width of the state. */
int ff_solver_shape(ff_solver *solver, size_t *cells, size_t *unknowns);

/* Queues some steps. Those after the end time or a blow-up do nothing, but neither convergence nor the case's limit on
 * steps stops them. Every ff_solver_ function below waits. */
int ff_solver_advance(ff_solver *solver, size_t steps);

/* A run's `progress`. Only FF_CONVERGED and FF_FINISHED give an answer to use. The others are no error of the call. */
enum {
    FF_RUNNING = 0,
    FF_CONVERGED = 1,
    FF_FINISHED = 2,
    FF_ITERATION_LIMIT = 3,
    FF_DIVERGED = 4,
    FF_STALLED = 5,
    FF_TARGET_MISSED = 6
};

/* Steps until the case ends. It writes no file. After a change to the state, a boundary or the source,
 * steady.max_iterations counts anew. */
int ff_solver_run(ff_solver *solver, int *progress);

/* Where the run stands. `residual_drop` is in powers of ten. */
int ff_solver_sync(ff_solver *solver, int *progress, size_t *iteration, double *time, double *residual_drop);

enum {
    FF_CELL_STATE = 0,   /* cells x unknowns: density, 3 of velocity, pressure, and any turbulence variables */
    FF_CELL_CENTRES = 1, /* cells x 3 */
    FF_CELL_VOLUMES = 2  /* cells */
};

/* Fetches an FF_CELL_ field, in the mesh's order. */
int ff_solver_read_cells(ff_solver *solver, int field, double *values, size_t count);

/* Replaces FF_CELL_STATE. The run goes on from its time and step, and the next step of bdf2 is of first order. */
int ff_solver_set_state(ff_solver *solver, const double *values, size_t count);

/* cells x 5: the mass, momentum and energy that are added, per volume and time. It replaces the case's
 * [source], which must be there, if only as `source.mass = 0`. */
int ff_solver_set_source(ff_solver *solver, const double *values, size_t count);

/* How many faces a boundary has. */
int ff_solver_boundary_faces(ff_solver *solver, const char *name, size_t *faces);

enum {
    FF_FACE_STATE = 0,    /* faces x 5: density, velocity and pressure */
    FF_FACE_CENTRES = 1,  /* faces x 3 */
    FF_FACE_NORMALS = 2,  /* faces x 3: out of the gas, and as long as the area */
    FF_FACE_STRESS = 3,   /* faces x 3: the viscous force of the gas on the face, per area */
    FF_FACE_HEAT_FLUX = 4 /* faces: into the gas, per area */
};

/* Fetches an FF_FACE_ field. Take the order of the faces from their centres. */
int ff_solver_read_boundary(ff_solver *solver, const char *name, int field, double *values, size_t count);

enum { FF_SET_TEMPERATURE = 0, FF_SET_HEAT_FLUX = 1, FF_SET_PRESSURE = 2 };

/* Changes an FF_SET_ quantity that the case gives this boundary, with a value for each face in that order. At an
 * inlet they are totals. */
int ff_solver_set_boundary(ff_solver *solver, const char *name, int quantity, const double *values, size_t count);

/* The JSON of summary.json. `needed` counts its bytes and the final zero. A capacity of 0 asks for
 * that alone, and any other that is less is an error. */
int ff_solver_summary(ff_solver *solver, char *text, size_t capacity, size_t *needed);

/* ---- Design ---- */

/* The nodes of all walls: how many there are, and three coordinates for each. */
int ff_solver_wall_nodes(ff_solver *solver, size_t *nodes);
int ff_solver_read_wall_nodes(ff_solver *solver, double *positions, size_t count);

/* Moves each wall node by three numbers, from where it is. The volume follows, and the flow is kept. A move that would
 * fold a cell is refused, and changes nothing. */
int ff_solver_move_walls(ff_solver *solver, const double *displacements, size_t count);

/* Solves the adjoint of an objective, such as "cd", at the present steady flow. `by` has a key of the case on each
 * line, or `nodes`. The derivatives are those by the keys, in that order, and then three for each wall node. `value`
 * is the objective, and `uncertainty` an estimate of the derivatives' relative error. */
int ff_solver_gradient(ff_solver *solver, const char *objective, const char *by, double *derivatives, size_t count,
                       double *value, double *uncertainty);

/* ---- Contexts and arrays ---- */

enum { FF_F32 = 32, FF_F64 = 64 };

/* A device and a precision. All that a kernel takes must come from one context. */
int ff_context_new(const char *device, int precision, ff_context **out);

/* Waits for the kernels that are queued. A fault that only the device can see, such as a zero pivot, is the error of
 * the next call that waits: this, a reduction or ff_array_update_host. All that kernels have written since the wait
 * before is then spoilt, and to use it is an error too. */
int ff_context_wait(const ff_context *context);
/* Starts the kernels that are queued, so that a GPU works while the host does something else. Otherwise they start once
 * there are 16, or before the next step, transfer or wait. */
int ff_context_submit(const ff_context *context);

/* Zeros, on a host side and a device side. Writing one side leaves the other stale, and reading a stale side is an
 * error. Kernels and reductions use the device side. The width is 1 to 64. */
int ff_array_new(const ff_context *context, size_t rows, size_t width, ff_array **out);

/* Zeros, in `count` lists of so many rows each. On the host side one list follows another. */
int ff_array_ragged(const ff_context *context, const uint32_t *lengths, size_t count, size_t width, ff_array **out);

/* Its rows, over all lists, and its width. */
int ff_array_shape(const ff_array *array, size_t *rows, size_t *width);

/* Replace the host side. The type must be the context's. */
int ff_array_write_f32(ff_array *array, const float *values, size_t count);
int ff_array_write_f64(ff_array *array, const double *values, size_t count);

/* Copy out the host side. The type must be the context's. */
int ff_array_read_f32(const ff_array *array, float *values, size_t count);
int ff_array_read_f64(const ff_array *array, double *values, size_t count);

/* Bring one side up to date from the other. */
int ff_array_update_device(ff_array *array);
int ff_array_update_host(ff_array *array);

/* Copies on the device, from an array of the same shape. Either may be ragged, or both with the same lengths. */
int ff_array_copy(ff_array *array, const ff_array *source);

/* Lets an array that a fault has spoilt be used as it is, such as to look for the cause. */
int ff_array_overlook_fault(ff_array *array);

/* Repeatable reductions in the context's precision. For each column: its sum, its largest magnitude, or its scalar
 * product with that of `other`, which may be the same array. */
int ff_array_sums(const ff_array *array, double *results, size_t count);
int ff_array_largest(const ff_array *array, double *results, size_t count);
int ff_array_dots(const ff_array *array, const ff_array *other, double *results, size_t count);

/* array -= step * pace * outflow, where `paces` is cells x 1. Rows past those of `outflow` are ghosts, and stay. */
int ff_array_advance(ff_array *array, double step, const ff_array *paces, const ff_array *outflow);

/* ---- A face loop ---- */

/* A perfect gas and its scheme, for any context. The typical speed is about the greater of those of flow and sound.
 * In f64, a flux of 4096 times the typical one is a fault. So is a state that no gas can have, a ghost's too. */
int ff_euler_new(double gamma, double typical_density, double typical_speed, ff_euler **out);

/* These take the words of a case's numerics.flux and numerics.limiter. They start as "roe", and
 * "venkatakrishnan" with a threshold of 0.01. */
int ff_euler_set_flux(ff_euler *euler, const char *flux);
int ff_euler_set_limiter(ff_euler *euler, const char *limiter, double threshold);

/* A forward Euler step of the cells' conserved variables. `inverse_volumes` is cells x 1. */
int ff_euler_advance(const ff_euler *euler, double step, const ff_array *inverse_volumes, const ff_array *outflow,
                     ff_array *state);

/* `cell_centres` is rows x 3: the cells, and then the ghosts. `face_cells` is faces x 2: the left row and the right.
 * `normals` is faces x 3, from left to right and as long as the area. `face_centres` is faces x 3. */
int ff_faces_new(const ff_context *context, size_t cells, const double *cell_centres, size_t cell_centres_count,
                 const uint32_t *face_cells, size_t face_cells_count, const double *normals, size_t normals_count,
                 const double *face_centres, size_t face_centres_count, ff_faces **out);

/* `state` is rows x 5: density, velocity and pressure. `gradients` is rows x 15, and the cells' are written:
 * that of density, the derivatives of velocity along x, y and z, and that of pressure. */
int ff_faces_gradients(const ff_faces *faces, const ff_euler *euler, const ff_array *state, ff_array *gradients);

/* The mass, momentum and energy that leave each cell in unit time, cells x 5. NULL `gradients` give first order. */
int ff_faces_euler_outflow(const ff_faces *faces, const ff_euler *euler, const ff_array *state,
                           const ff_array *gradients, ff_array *outflow);

/* Row first_ghost + i is an image of the earlier row sources[i]. `rotation` is the 3 x 3 matrix that takes a source's
 * vectors to its ghost's, or has a count of 0. */
int ff_periodic_new(const ff_context *context, size_t first_ghost, const uint32_t *sources, size_t sources_count,
                    const double *rotation, size_t rotation_count, ff_periodic **out);

enum { FF_ROWS_PLAIN = 0, FF_ROWS_STATES = 1, FF_ROWS_GRADIENTS = 2 };

/* Fills the ghosts. `rows` is an FF_ROWS_ kind, which says what in a row the rotation turns. */
int ff_periodic_copy(const ff_periodic *periodic, ff_array *array, int rows);

/* ---- Tridiagonal systems ---- */

enum { FF_OPEN = 0, FF_CLOSED = 1 };
enum { FF_THOMAS = 0, FF_CYCLIC_REDUCTION = 1 };

/* `count` systems of so many block rows each, with blocks of 1 to 7 rows. If `ends` is FF_CLOSED, each one's last row
 * neighbours its first. */
int ff_tridiagonal_new(const ff_context *context, const uint32_t *lengths, size_t count, size_t block_size, int ends,
                       int method, ff_tridiagonal **out);

/* The arrays are ragged, with those lengths and a width of block_size squared. Their device sides are then stale. */
int ff_tridiagonal_factor(ff_tridiagonal *systems, ff_array *lower, ff_array *diagonal, ff_array *upper);

/* The arrays are ragged, with a width of block_size. The device side of `rhs` is then stale. */
int ff_tridiagonal_solve(const ff_tridiagonal *systems, ff_array *rhs, ff_array *solution);

/* ---- Layered meshes: see docs/layered.md ---- */

/* `cell_edges`, `a` and `b` are cells x most edges. Only the first edge_counts[cell] of a row are used. */
int ff_weights_new(size_t edges, const uint32_t *edge_counts, size_t cells, const uint32_t *cell_edges,
                   size_t cell_edges_count, const double *a, size_t a_count, const double *b, size_t b_count,
                   ff_weights **out);

/* For polygons in a plane. `nodes` is nodes x 2, and `edge_nodes` is edges x 2. An edge's tangent runs from its first
 * node to its second, and its normal points to the right of that. */
int ff_weights_planar(const double *nodes, size_t nodes_count, const uint32_t *edge_nodes, size_t edge_nodes_count,
                      const uint32_t *edge_counts, size_t cells, const uint32_t *cell_edges, size_t cell_edges_count,
                      ff_weights **out);

/* `lengths` has one number, or one for each cell. `cap` is the greatest viscosity, or INFINITY. */
int ff_smagorinsky_new(const ff_context *context, const ff_weights *weights, size_t levels, double coefficient,
                       const double *lengths, size_t count, double cap, ff_smagorinsky **out);

/* The velocities are (edges * levels) x 1, and the viscosity (cells * levels) x 1. The level runs fastest. */
int ff_smagorinsky_apply(const ff_smagorinsky *smagorinsky, const ff_array *normal, const ff_array *tangential,
                         ff_array *viscosity);

#ifdef __cplusplus
}
#endif

#endif
