// A time loop that keeps its own mesh, and hands its ghosts, gradients, face loop and update to faceflux.
// A wave of density crosses a periodic square, and only the monitor's sums come back before the end.
//
// usage: face_loop [DEVICE]

#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <vector>

#include "faceflux.h"

namespace {

constexpr uint32_t across = 32, cells = across * across;
constexpr double spacing = 1.0 / across, volume = spacing * spacing;
constexpr double gas_gamma = 1.4, wind[2] = {1.0, 0.5}, pressure = 1.0;
constexpr int steps = 100, monitor_every = 25;
constexpr double time_step = 0.1 * spacing;

void check(int status) {
    if (status != FF_OK) throw std::runtime_error(ff_last_error());
}

void require(bool holds, const char *fault) {
    if (!holds) throw std::runtime_error(fault);
}

template <class T> using Owned = std::unique_ptr<T, void (*)(void *)>;

// Calls one of the functions that make a handle, and owns what it made.
template <class T, class Function, class... Arguments> Owned<T> make(Function function, Arguments... arguments) {
    T *handle = nullptr;
    check(function(arguments..., &handle));
    return {handle, ff_free};
}

Owned<ff_array> upload(const ff_context *context, const std::vector<double> &values, size_t width) {
    auto array = make<ff_array>(ff_array_new, context, values.size() / width, width);
    check(ff_array_write_f64(array.get(), values.data(), values.size()));
    check(ff_array_update_device(array.get()));
    return array;
}

// The unit square. Its cells come first, and then a ghost beyond each face of its rim.
struct Box {
    std::vector<double> centres, normals, face_centres;
    std::vector<uint32_t> face_cells, ghost_sources;

    Box() {
        for (uint32_t cell = 0; cell < cells; ++cell) add_centre(cell % across, cell / across);
        for (int j = 0; j <= int(across); ++j) {
            for (int i = 0; i <= int(across); ++i) {
                if (j < int(across)) add_face(i, j, 1, 0);
                if (i < int(across)) add_face(i, j, 0, 1);
            }
        }
    }

    size_t rows() const { return centres.size() / 3; }

  private:
    void add_centre(int i, int j) { centres.insert(centres.end(), {(i + 0.5) * spacing, (j + 0.5) * spacing, 0.0}); }

    // Outside the square, this adds a ghost.
    uint32_t row_at(int i, int j) {
        const uint32_t cell = (j + across) % across * across + (i + across) % across;
        if (i == int(cell % across) && j == int(cell / across)) return cell;
        ghost_sources.push_back(cell);
        add_centre(i, j);
        return uint32_t(rows() - 1);
    }

    // The face through which the direction (di, dj) enters cell (i, j).
    void add_face(int i, int j, int di, int dj) {
        face_cells.insert(face_cells.end(), {row_at(i - di, j - dj), row_at(i, j)});
        normals.insert(normals.end(), {di * spacing, dj * spacing, 0.0});
        face_centres.insert(face_centres.end(), {(i + 0.5 * dj) * spacing, (j + 0.5 * di) * spacing, 0.0});
    }
};

double exact_density(const double *place, double time) {
    const double pi = std::acos(-1.0);
    return 1.0 + 0.2 * std::sin(2.0 * pi * (place[0] + place[1] - (wind[0] + wind[1]) * time));
}

void run(const char *device) {
    const Box box;
    const auto context = make<ff_context>(ff_context_new, device, FF_F64);
    const auto euler = make<ff_euler>(ff_euler_new, gas_gamma, 1.0, 1.0);
    check(ff_euler_set_flux(euler.get(), "hllc"));
    check(ff_euler_set_limiter(euler.get(), "none", 0.0));
    const auto faces = make<ff_faces>(ff_faces_new, context.get(), cells, box.centres.data(), box.centres.size(),
                                      box.face_cells.data(), box.face_cells.size(), box.normals.data(),
                                      box.normals.size(), box.face_centres.data(), box.face_centres.size());
    const auto seam = make<ff_periodic>(ff_periodic_new, context.get(), cells, box.ghost_sources.data(),
                                        box.ghost_sources.size(), nullptr, 0);

    // Ghosts have no volume, so a product with `volumes` is an integral over the cells.
    std::vector<double> values, cell_volumes(5 * cells, volume);
    cell_volumes.resize(5 * box.rows(), 0.0);
    for (size_t row = 0; row < box.rows(); ++row) {
        values.insert(values.end(), {exact_density(&box.centres[3 * row], 0.0), wind[0], wind[1], 0.0, pressure});
    }
    const auto state = upload(context.get(), values, 5), volumes = upload(context.get(), cell_volumes, 5);
    const auto inverse_volumes = upload(context.get(), std::vector<double>(cells, 1.0 / volume), 1);
    const auto gradients = make<ff_array>(ff_array_new, context.get(), box.rows(), 15);
    const auto first = make<ff_array>(ff_array_new, context.get(), cells, 5);
    const auto second = make<ff_array>(ff_array_new, context.get(), cells, 5);

    const auto find_outflow = [&](ff_array *outflow) {
        check(ff_periodic_copy(seam.get(), state.get(), FF_ROWS_STATES));
        check(ff_faces_gradients(faces.get(), euler.get(), state.get(), gradients.get()));
        check(ff_periodic_copy(seam.get(), gradients.get(), FF_ROWS_GRADIENTS));
        check(ff_faces_euler_outflow(faces.get(), euler.get(), state.get(), gradients.get(), outflow));
    };
    const auto advance = [&](double share, const ff_array *outflow) {
        check(ff_euler_advance(euler.get(), share * time_step, inverse_volumes.get(), outflow, state.get()));
    };

    for (int step = 1; step <= steps; ++step) {
        // Heun's method in place: a whole step, half of which is then traded for one with the outflow at its end.
        find_outflow(first.get());
        advance(1.0, first.get());
        find_outflow(second.get());
        advance(-0.5, first.get());
        advance(0.5, second.get());

        if (step % monitor_every == 0) {
            double integrals[5], net[5];
            check(ff_array_dots(state.get(), volumes.get(), integrals, 5));
            check(ff_array_sums(second.get(), net, 5));
            std::printf("step %3d  mass %.15f\n", step, integrals[0]);
            require(std::abs(integrals[0] - 1.0) < 1e-12, "mass is not conserved");
            for (double lost : net) require(std::abs(lost) < 1e-12, "the outflows do not cancel");
        }
    }

    check(ff_array_update_host(state.get()));
    check(ff_array_read_f64(state.get(), values.data(), values.size()));
    double squares = 0.0;
    for (size_t cell = 0; cell < cells; ++cell) {
        squares += volume * std::pow(values[5 * cell] - exact_density(&box.centres[3 * cell], steps * time_step), 2);
    }
    std::printf("L2 error of the density %.3e\n", std::sqrt(squares));
    require(std::sqrt(squares) < 2e-3, "the wave is too far from the exact one");
}

}  // namespace

int main(int count, char **arguments) {
    try {
        run(count > 1 ? arguments[1] : nullptr);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "face_loop: %s\n", error.what());
        return 1;
    }
}
