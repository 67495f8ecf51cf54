//! The kernels of a face loop: periodic copy, gradients, flux and update.

use std::ffi::c_int;

use super::guard::{guard, refusal};
use super::handle::{Handle, NewHandle, Object, create, read, write};
use super::pointers::{Buffer, Text, choose};
use crate::Result;
use crate::case::{Flux, Limiter};
use crate::kernels::{Array, Euler, Faces, Periodic, Rows};

#[unsafe(no_mangle)]
extern "C" fn ff_euler_new(gamma: f64, typical_density: f64, typical_speed: f64, out: NewHandle) -> c_int {
    create(out, || Euler::new(gamma, typical_density, typical_speed).map(Object::new))
}

/// The choice that has this word in a case file.
fn named<T: Copy>(name: &str, word: &Text, choices: &[T], word_of: fn(T) -> &'static str) -> Result<T> {
    let (word, words) = (word.required(name)?, Vec::from_iter(choices.iter().copied().map(word_of)));
    let chosen = words.iter().position(|&other| other == word).map(|at| choices[at]);
    chosen.ok_or_else(|| refusal(format!("`{name}` is `{word}`, not one of {}", words.join(", "))))
}

#[unsafe(no_mangle)]
extern "C" fn ff_euler_set_flux(euler: Handle, flux: Text) -> c_int {
    guard(|| {
        write::<Euler>("euler", euler)?.flux = named("flux", &flux, Flux::ALL, Flux::name)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn ff_euler_set_limiter(euler: Handle, limiter: Text, threshold: f64) -> c_int {
    guard(|| {
        let mut euler = write::<Euler>("euler", euler)?;
        if !(threshold.is_finite() && threshold >= 0.0) {
            return Err(refusal(format!("`threshold` must be finite and not negative, but is {threshold}")));
        }
        euler.limiter = named("limiter", &limiter, Limiter::ALL, Limiter::name)?;
        euler.limiter_threshold = threshold;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn ff_euler_advance(
    euler: Handle,
    step: f64,
    inverse_volumes: Handle,
    outflow: Handle,
    state: Handle,
) -> c_int {
    guard(|| {
        in_precision_of!(state, R => {
            let (euler, mut state) = (read::<Euler>("euler", euler)?, write::<Array<R>>("state", state)?);
            euler.advance(step, &*read("inverse_volumes", inverse_volumes)?, &*read("outflow", outflow)?, &mut *state)
        })
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_faces_new(
    context: Handle,
    cells: usize,
    cell_centres: *const f64,
    cell_centres_count: usize,
    face_cells: *const u32,
    face_cells_count: usize,
    normals: *const f64,
    normals_count: usize,
    face_centres: *const f64,
    face_centres_count: usize,
    out: NewHandle,
) -> c_int {
    create(out, || {
        // SAFETY: the caller gives each buffer's count.
        let (cell_centres, face_cells, normals, face_centres) = unsafe {
            (
                Buffer::new("cell_centres", cell_centres, cell_centres_count)?.rows_of(3)?,
                Buffer::new("face_cells", face_cells, face_cells_count)?.rows_of(2)?,
                Buffer::new("normals", normals, normals_count)?.rows_of(3)?,
                Buffer::new("face_centres", face_centres, face_centres_count)?.rows_of(3)?,
            )
        };
        in_precision_of!(context, R => {
            let context = read("context", context)?;
            Faces::<R>::new(&context, cells, cell_centres, face_cells, normals, face_centres).map(Object::new)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn ff_faces_gradients(faces: Handle, euler: Handle, state: Handle, gradients: Handle) -> c_int {
    guard(|| {
        in_precision_of!(faces, R => {
            let (faces, euler) = (read::<Faces<R>>("faces", faces)?, read("euler", euler)?);
            faces.gradients(&euler, &*read("state", state)?, &mut *write("gradients", gradients)?)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn ff_faces_euler_outflow(
    faces: Handle,
    euler: Handle,
    state: Handle,
    gradients: Handle,
    outflow: Handle,
) -> c_int {
    guard(|| {
        in_precision_of!(faces, R => {
            let (faces, euler) = (read::<Faces<R>>("faces", faces)?, read("euler", euler)?);
            let gradients = gradients.map(|_| read("gradients", gradients)).transpose()?;
            faces.euler_outflow(&euler, &*read("state", state)?, gradients.as_deref(), &mut *write("outflow", outflow)?)
        })
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_periodic_new(
    context: Handle,
    first_ghost: usize,
    sources: *const u32,
    sources_count: usize,
    rotation: *const f64,
    rotation_count: usize,
    out: NewHandle,
) -> c_int {
    create(out, || {
        // SAFETY: the caller gives each buffer's count.
        let (sources, rotation) = unsafe {
            (Buffer::new("sources", sources, sources_count)?, Buffer::new("rotation", rotation, rotation_count)?)
        };
        let matrix = (rotation_count > 0).then(|| rotation.shaped([3, 3])).transpose()?;
        let rotation = matrix.map(|matrix| [0, 1, 2].map(|row| [0, 1, 2].map(|column| matrix[[row, column]])));
        in_precision_of!(context, R => {
            Periodic::<R>::new(&*read("context", context)?, first_ghost, sources.items, rotation).map(Object::new)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn ff_periodic_copy(periodic: Handle, array: Handle, rows: c_int) -> c_int {
    guard(|| {
        let rows = choose("rows", rows, &[Rows::Plain, Rows::States, Rows::Gradients])?;
        in_precision_of!(periodic, R => {
            read::<Periodic<R>>("periodic", periodic)?.copy(&mut *write("array", array)?, rows)
        })
    })
}
