! A column model that hands two loops to faceflux: the Smagorinsky viscosity of its wind, and an implicit step of
! vertical diffusion in columns of unequal depth. Both have exact answers here.
!
! usage: column_model [DEVICE]
program column_model
  use, intrinsic :: iso_c_binding, only: dp => c_double, c_int, c_int32_t, c_ptr, c_size_t
  use faceflux
  implicit none

  integer, parameter :: across = 12, cells = across**2, edges = 2 * across * (across + 1), levels = 20
  real(dp), parameter :: spacing = 15e3_dp, pi = acos(-1.0_dp)

  character(256) :: device = 'cpu'
  type(c_ptr) :: context
  real(dp) :: nodes(2, 0:(across + 1)**2 - 1), viscosity(levels, cells)
  integer(c_int32_t) :: edge_nodes(2, 0:edges - 1), cell_edges(4, cells)

  if (command_argument_count() > 0) call get_command_argument(1, device)
  call check(ff_context_new(ff_string(device), FF_F64, context))
  call make_squares()
  call find_viscosity()
  call diffuse_columns()
  call ff_free(context)

contains

  ! Nodes and edges are numbered from 0. The edges along x come first, and then those along y.
  subroutine make_squares()
    integer :: i, j, node, along_x, along_y

    do j = 0, across
      do i = 0, across
        node = j * (across + 1) + i
        along_x = j * across + i
        along_y = edges / 2 + node
        nodes(:, node) = [i, j] * spacing
        if (i < across) edge_nodes(:, along_x) = [node, node + 1]
        if (j < across) edge_nodes(:, along_y) = [node, node + across + 1]
        if (max(i, j) < across) cell_edges(:, along_x + 1) = [along_x, along_y + 1, along_x + across, along_y]
      end do
    end do
  end subroutine

  ! The wind is linear, with a tension of 0.6 times each level's deformation and a shear of 0.8 times it.
  subroutine find_viscosity()
    real(dp), parameter :: coefficient = 0.125_dp, cap = 600.0_dp
    real(dp) :: deformation(levels), middle(2), tangent(2), wind(2)
    real(dp), allocatable :: u(:, :), v(:, :)
    type(c_ptr) :: weights, smagorinsky, normal, tangential, found
    integer :: edge, level

    deformation = [(1e-5_dp * level, level = 1, levels)]
    allocate (u(levels, 0:edges - 1), v(levels, 0:edges - 1))
    do edge = 0, edges - 1
      middle = (nodes(:, edge_nodes(1, edge)) + nodes(:, edge_nodes(2, edge))) / 2
      tangent = (nodes(:, edge_nodes(2, edge)) - nodes(:, edge_nodes(1, edge))) / spacing
      wind = [0.3_dp * middle(1) + 0.4_dp * middle(2), 0.4_dp * middle(1) - 0.3_dp * middle(2)]
      u(:, edge) = deformation * dot_product(wind, [tangent(2), -tangent(1)])
      v(:, edge) = deformation * dot_product(wind, tangent)
    end do

    call check(ff_weights_planar(nodes, n(size(nodes)), edge_nodes, n(size(edge_nodes)), spread(4, 1, cells), &
        n(cells), cell_edges, n(size(cell_edges)), weights))
    call check(ff_smagorinsky_new(context, weights, n(levels), coefficient, [spacing], n(1), cap, smagorinsky))
    call check(ff_array_new(context, n(size(u)), n(1), normal))
    call check(ff_array_new(context, n(size(v)), n(1), tangential))
    call check(ff_array_new(context, n(size(viscosity)), n(1), found))
    call upload(normal, u, size(u))
    call upload(tangential, v, size(v))
    call check(ff_smagorinsky_apply(smagorinsky, normal, tangential, found))
    call download(found, viscosity, size(viscosity))
    call free_all([weights, smagorinsky, normal, tangential, found])

    call compare('viscosity', [viscosity], [spread(min((coefficient * spacing)**2 * deformation, cap), 2, cells)])
  end subroutine

  ! Nothing passes a column's ends, so a backward Euler step only damps a half cosine, and by a known factor.
  subroutine diffuse_columns()
    real(dp), parameter :: time_step = 600.0_dp, thickness = 250.0_dp
    integer(c_int32_t) :: depths(cells)
    real(dp), allocatable :: below(:), above(:), tracer(:), exact(:)
    real(dp) :: number
    type(c_ptr) :: systems, lower, diagonal, upper, rhs, solution
    integer :: cell, level, row, rows

    depths = [(levels - mod(cell, 7), cell = 1, cells)]
    rows = sum(depths)
    allocate (below(rows), above(rows), tracer(rows), exact(rows))
    row = 0
    do cell = 1, cells
      number = viscosity(depths(cell), cell) * time_step / thickness**2
      do level = 1, depths(cell)
        row = row + 1
        below(row) = merge(-number, 0.0_dp, level > 1)
        above(row) = merge(-number, 0.0_dp, level < depths(cell))
        tracer(row) = cos(pi * (level - 0.5_dp) / depths(cell))
        exact(row) = tracer(row) / (1 + 4 * number * sin(pi / (2 * depths(cell)))**2)
      end do
    end do

    call check(ff_tridiagonal_new(context, depths, n(cells), n(1), FF_OPEN, FF_THOMAS, systems))
    lower = columns(depths, below)
    diagonal = columns(depths, 1 - below - above)
    upper = columns(depths, above)
    rhs = columns(depths, tracer)
    call check(ff_array_ragged(context, depths, n(cells), n(1), solution))
    call check(ff_tridiagonal_factor(systems, lower, diagonal, upper))
    call check(ff_tridiagonal_solve(systems, rhs, solution))
    call download(solution, tracer, rows)
    call free_all([systems, lower, diagonal, upper, rhs, solution])

    call compare('tracer', tracer, exact)
  end subroutine

  type(c_ptr) function columns(depths, values)
    integer(c_int32_t), intent(in) :: depths(:)
    real(dp), intent(in) :: values(:)
    call check(ff_array_ragged(context, depths, n(size(depths)), n(1), columns))
    call upload(columns, values, size(values))
  end function

  subroutine upload(array, values, count)
    type(c_ptr), intent(in) :: array
    real(dp), intent(in) :: values(*)
    integer, intent(in) :: count
    call check(ff_array_write_f64(array, values, n(count)))
    call check(ff_array_update_device(array))
  end subroutine

  subroutine download(array, values, count)
    type(c_ptr), intent(in) :: array
    real(dp), intent(out) :: values(*)
    integer, intent(in) :: count
    call check(ff_array_update_host(array))
    call check(ff_array_read_f64(array, values, n(count)))
  end subroutine

  subroutine free_all(handles)
    type(c_ptr), intent(in) :: handles(:)
    integer :: i
    do i = 1, size(handles)
      call ff_free(handles(i))
    end do
  end subroutine

  subroutine compare(name, found, exact)
    character(*), intent(in) :: name
    real(dp), intent(in) :: found(:), exact(:)
    print '(3a, es9.2)', 'largest error of the ', name, ':', maxval(abs(found - exact)) / maxval(abs(exact))
    if (.not. all(abs(found - exact) < 1e-12_dp * maxval(abs(exact)))) error stop 'that is more than rounding'
  end subroutine

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= FF_OK) error stop ff_error_text()
  end subroutine

  ! A count, in the kind that C takes.
  pure integer(c_size_t) function n(count)
    integer, intent(in) :: count
    n = count
  end function
end program
