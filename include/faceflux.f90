! The Fortran module of faceflux. faceflux.h documents each function, under the same names.
!
! A handle is a type(c_ptr). An array of the shape (width, rows) is the header's rows x width. Indices count from 0.
! Pass every string through ff_string. For NULL, pass c_null_ptr as a handle, and leave out an optional argument.
module faceflux
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_f_pointer, c_float, c_int, c_int32_t, c_null_char, &
      c_ptr, c_size_t
  implicit none
  private :: c_char, c_double, c_f_pointer, c_float, c_int, c_int32_t, c_null_char, c_ptr, c_size_t, from_c

  integer(c_int), parameter :: FF_OK = 0, FF_ERROR_INPUT = 1, FF_ERROR_DEVICE = 2, FF_ERROR_OUTPUT = 3, &
      FF_ERROR_INTERNAL = 4
  integer(c_int), parameter :: FF_RUNNING = 0, FF_CONVERGED = 1, FF_FINISHED = 2, FF_ITERATION_LIMIT = 3, &
      FF_DIVERGED = 4, FF_STALLED = 5, FF_TARGET_MISSED = 6
  integer(c_int), parameter :: FF_CELL_STATE = 0, FF_CELL_CENTRES = 1, FF_CELL_VOLUMES = 2
  integer(c_int), parameter :: FF_FACE_STATE = 0, FF_FACE_CENTRES = 1, FF_FACE_NORMALS = 2, FF_FACE_STRESS = 3, &
      FF_FACE_HEAT_FLUX = 4
  integer(c_int), parameter :: FF_SET_TEMPERATURE = 0, FF_SET_HEAT_FLUX = 1, FF_SET_PRESSURE = 2
  integer(c_int), parameter :: FF_F32 = 32, FF_F64 = 64
  integer(c_int), parameter :: FF_ROWS_PLAIN = 0, FF_ROWS_STATES = 1, FF_ROWS_GRADIENTS = 2
  integer(c_int), parameter :: FF_OPEN = 0, FF_CLOSED = 1
  integer(c_int), parameter :: FF_THOMAS = 0, FF_CYCLIC_REDUCTION = 1

  interface
    type(c_ptr) function ff_last_error() bind(c)
      import
    end function

    type(c_ptr) function ff_version() bind(c)
      import
    end function

    integer(c_int) function ff_set_threads(count) bind(c)
      import
      integer(c_size_t), value :: count
    end function

    subroutine ff_free(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine

    integer(c_int) function ff_mesh_new(dimension, nodes, nodes_count, corners, cells, cell_nodes, cell_nodes_count, &
        out) bind(c)
      import
      integer(c_int), value :: dimension
      real(c_double), intent(in) :: nodes(*)
      integer(c_size_t), value :: nodes_count, cells, cell_nodes_count
      integer(c_int32_t), intent(in) :: corners(*), cell_nodes(*)
      type(c_ptr), intent(out) :: out
    end function

    integer(c_int) function ff_mesh_add_boundary(mesh, name, corners, faces, face_nodes, face_nodes_count) bind(c)
      import
      type(c_ptr), value :: mesh
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), intent(in) :: corners(*), face_nodes(*)
      integer(c_size_t), value :: faces, face_nodes_count
    end function

    integer(c_int) function ff_solver_new(device, text, settings, mesh, out) bind(c)
      import
      character(kind=c_char), intent(in), optional :: device(*), settings(*)
      character(kind=c_char), intent(in) :: text(*)
      type(c_ptr), value :: mesh
      type(c_ptr), intent(out) :: out
    end function

    integer(c_int) function ff_solver_load(device, path, settings, mesh, out) bind(c)
      import
      character(kind=c_char), intent(in), optional :: device(*), settings(*)
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), value :: mesh
      type(c_ptr), intent(out) :: out
    end function

    integer(c_int) function ff_solver_shape(solver, cells, unknowns) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_size_t), intent(out), optional :: cells, unknowns
    end function

    integer(c_int) function ff_solver_advance(solver, steps) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_size_t), value :: steps
    end function

    integer(c_int) function ff_solver_set(solver, settings) bind(c)
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: settings(*)
    end function

    integer(c_int) function ff_solver_restart(solver, path) bind(c)
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: path(*)
    end function

    integer(c_int) function ff_solver_write(solver, folder) bind(c)
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: folder(*)
    end function

    integer(c_int) function ff_solver_run(solver, progress) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int), intent(out), optional :: progress
    end function

    integer(c_int) function ff_solver_sync(solver, progress, iteration, time, residual_drop) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int), intent(out), optional :: progress
      integer(c_size_t), intent(out), optional :: iteration
      real(c_double), intent(out), optional :: time, residual_drop
    end function

    integer(c_int) function ff_solver_read_cells(solver, field, values, count) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: field
      real(c_double), intent(out) :: values(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function ff_solver_set_state(solver, values, count) bind(c)
      import
      type(c_ptr), value :: solver
      real(c_double), intent(in) :: values(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function ff_solver_set_source(solver, values, count) bind(c)
      import
      type(c_ptr), value :: solver
      real(c_double), intent(in) :: values(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function ff_solver_boundary_faces(solver, name, faces) bind(c)
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), intent(out), optional :: faces
    end function

    integer(c_int) function ff_solver_read_boundary(solver, name, field, values, count) bind(c)
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: field
      real(c_double), intent(out) :: values(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function ff_solver_set_boundary(solver, name, quantity, values, count) bind(c)
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: quantity
      real(c_double), intent(in) :: values(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function ff_solver_summary(solver, text, capacity, needed) bind(c)
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(out), optional :: text(*)
      integer(c_size_t), value :: capacity
      integer(c_size_t), intent(out), optional :: needed
    end function

    integer(c_int) function ff_solver_wall_nodes(solver, nodes) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_size_t), intent(out) :: nodes
    end function

    integer(c_int) function ff_solver_read_wall_nodes(solver, positions, count) bind(c)
      import
      type(c_ptr), value :: solver
      real(c_double), intent(out) :: positions(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function ff_solver_move_walls(solver, displacements, count) bind(c)
      import
      type(c_ptr), value :: solver
      real(c_double), intent(in) :: displacements(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function ff_solver_gradient(solver, objective, by, derivatives, count, value, uncertainty) bind(c)
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: objective(*), by(*)
      real(c_double), intent(out) :: derivatives(*)
      integer(c_size_t), value :: count
      real(c_double), intent(out), optional :: value, uncertainty
    end function

    integer(c_int) function ff_context_new(device, precision, out) bind(c)
      import
      character(kind=c_char), intent(in), optional :: device(*)
      integer(c_int), value :: precision
      type(c_ptr), intent(out) :: out
    end function

    integer(c_int) function ff_context_submit(context) bind(c)
      import
      type(c_ptr), value :: context
    end function

    integer(c_int) function ff_context_wait(context) bind(c)
      import
      type(c_ptr), value :: context
    end function

    integer(c_int) function ff_array_new(context, rows, width, out) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_size_t), value :: rows, width
      type(c_ptr), intent(out) :: out
    end function

    integer(c_int) function ff_array_ragged(context, lengths, count, width, out) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), intent(in) :: lengths(*)
      integer(c_size_t), value :: count, width
      type(c_ptr), intent(out) :: out
    end function

    integer(c_int) function ff_array_shape(array, rows, width) bind(c)
      import
      type(c_ptr), value :: array
      integer(c_size_t), intent(out), optional :: rows, width
    end function

    integer(c_int) function ff_array_write_f32(array, values, count) bind(c)
      import
      type(c_ptr), value :: array
      real(c_float), intent(in) :: values(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function ff_array_write_f64(array, values, count) bind(c)
      import
      type(c_ptr), value :: array
      real(c_double), intent(in) :: values(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function ff_array_read_f32(array, values, count) bind(c)
      import
      type(c_ptr), value :: array
      real(c_float), intent(out) :: values(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function ff_array_read_f64(array, values, count) bind(c)
      import
      type(c_ptr), value :: array
      real(c_double), intent(out) :: values(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function ff_array_update_device(array) bind(c)
      import
      type(c_ptr), value :: array
    end function

    integer(c_int) function ff_array_update_host(array) bind(c)
      import
      type(c_ptr), value :: array
    end function

    integer(c_int) function ff_array_copy(array, source) bind(c)
      import
      type(c_ptr), value :: array, source
    end function

    integer(c_int) function ff_array_overlook_fault(array) bind(c)
      import
      type(c_ptr), value :: array
    end function

    integer(c_int) function ff_array_sums(array, results, count) bind(c)
      import
      type(c_ptr), value :: array
      real(c_double), intent(out) :: results(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function ff_array_largest(array, results, count) bind(c)
      import
      type(c_ptr), value :: array
      real(c_double), intent(out) :: results(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function ff_array_dots(array, other, results, count) bind(c)
      import
      type(c_ptr), value :: array, other
      real(c_double), intent(out) :: results(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function ff_array_advance(array, step, paces, outflow) bind(c)
      import
      type(c_ptr), value :: array, paces, outflow
      real(c_double), value :: step
    end function

    integer(c_int) function ff_euler_new(gamma, typical_density, typical_speed, out) bind(c)
      import
      real(c_double), value :: gamma, typical_density, typical_speed
      type(c_ptr), intent(out) :: out
    end function

    integer(c_int) function ff_euler_set_flux(euler, flux) bind(c)
      import
      type(c_ptr), value :: euler
      character(kind=c_char), intent(in) :: flux(*)
    end function

    integer(c_int) function ff_euler_set_limiter(euler, limiter, threshold) bind(c)
      import
      type(c_ptr), value :: euler
      character(kind=c_char), intent(in) :: limiter(*)
      real(c_double), value :: threshold
    end function

    integer(c_int) function ff_euler_advance(euler, step, inverse_volumes, outflow, state) bind(c)
      import
      type(c_ptr), value :: euler, inverse_volumes, outflow, state
      real(c_double), value :: step
    end function

    integer(c_int) function ff_faces_new(context, cells, cell_centres, cell_centres_count, face_cells, &
        face_cells_count, normals, normals_count, face_centres, face_centres_count, out) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_size_t), value :: cells, cell_centres_count, face_cells_count, normals_count, face_centres_count
      real(c_double), intent(in) :: cell_centres(*), normals(*), face_centres(*)
      integer(c_int32_t), intent(in) :: face_cells(*)
      type(c_ptr), intent(out) :: out
    end function

    integer(c_int) function ff_faces_gradients(faces, euler, state, gradients) bind(c)
      import
      type(c_ptr), value :: faces, euler, state, gradients
    end function

    integer(c_int) function ff_faces_euler_outflow(faces, euler, state, gradients, outflow) bind(c)
      import
      type(c_ptr), value :: faces, euler, state, gradients, outflow
    end function

    integer(c_int) function ff_periodic_new(context, first_ghost, sources, sources_count, rotation, rotation_count, &
        out) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_size_t), value :: first_ghost, sources_count, rotation_count
      integer(c_int32_t), intent(in) :: sources(*)
      real(c_double), intent(in), optional :: rotation(*)
      type(c_ptr), intent(out) :: out
    end function

    integer(c_int) function ff_periodic_copy(periodic, array, rows) bind(c)
      import
      type(c_ptr), value :: periodic, array
      integer(c_int), value :: rows
    end function

    integer(c_int) function ff_tridiagonal_new(context, lengths, count, block_size, ends, method, out) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), intent(in) :: lengths(*)
      integer(c_size_t), value :: count, block_size
      integer(c_int), value :: ends, method
      type(c_ptr), intent(out) :: out
    end function

    integer(c_int) function ff_tridiagonal_factor(systems, lower, diagonal, upper) bind(c)
      import
      type(c_ptr), value :: systems, lower, diagonal, upper
    end function

    integer(c_int) function ff_tridiagonal_solve(systems, rhs, solution) bind(c)
      import
      type(c_ptr), value :: systems, rhs, solution
    end function

    integer(c_int) function ff_weights_new(edges, edge_counts, cells, cell_edges, cell_edges_count, a, a_count, b, &
        b_count, out) bind(c)
      import
      integer(c_size_t), value :: edges, cells, cell_edges_count, a_count, b_count
      integer(c_int32_t), intent(in) :: edge_counts(*), cell_edges(*)
      real(c_double), intent(in) :: a(*), b(*)
      type(c_ptr), intent(out) :: out
    end function

    integer(c_int) function ff_weights_planar(nodes, nodes_count, edge_nodes, edge_nodes_count, edge_counts, cells, &
        cell_edges, cell_edges_count, out) bind(c)
      import
      real(c_double), intent(in) :: nodes(*)
      integer(c_size_t), value :: nodes_count, edge_nodes_count, cells, cell_edges_count
      integer(c_int32_t), intent(in) :: edge_nodes(*), edge_counts(*), cell_edges(*)
      type(c_ptr), intent(out) :: out
    end function

    integer(c_int) function ff_smagorinsky_new(context, weights, levels, coefficient, lengths, count, cap, out) &
        bind(c)
      import
      type(c_ptr), value :: context, weights
      integer(c_size_t), value :: levels, count
      real(c_double), value :: coefficient, cap
      real(c_double), intent(in) :: lengths(*)
      type(c_ptr), intent(out) :: out
    end function

    integer(c_int) function ff_smagorinsky_apply(smagorinsky, normal, tangential, viscosity) bind(c)
      import
      type(c_ptr), value :: smagorinsky, normal, tangential, viscosity
    end function
  end interface

contains

  ! The text without its trailing blanks, and with the zero that C needs.
  pure function ff_string(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: ff_string
    ff_string = trim(text) // c_null_char
  end function

  ! The cause of this thread's last failure.
  function ff_error_text()
    character(:), allocatable :: ff_error_text
    ff_error_text = from_c(ff_last_error())
  end function

  ! The library's version.
  function ff_version_text()
    character(:), allocatable :: ff_version_text
    ff_version_text = from_c(ff_version())
  end function

  function from_c(string) result(text)
    type(c_ptr), intent(in) :: string
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      integer(c_size_t) function strlen(string) bind(c)
        import
        type(c_ptr), value :: string
      end function
    end interface
    call c_f_pointer(string, letters, [strlen(string)])
    allocate (character(size(letters)) :: text)
    text = transfer(letters, text)
  end function
end module
