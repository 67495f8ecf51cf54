//! One rank that sends its own periodic ghosts out through MPI and back.

use super::{RUN, WAVES, assert_near, prepared, sector};
use crate::meshes::{squares, tetrahedra};
use crate::program::*;
use crate::support::*;

#[test]
fn a_loopback_gives_what_the_copy_on_the_device_does() {
    let text = format!("physics.model = 'wale'\nnumerics.precision = 'f64'\n{WAVES}{}", periodic("yz"));
    let explicit = format!("{text}unsteady = {{ end_time = 9, max_steps = 4 }}\n{}", boundaries("wall", "xmin xmax"));
    let implicit = explicit.replace("max_steps = 4", "max_steps = 2, method = 'bdf2', dt = 0.02, inner_orders = 9");
    let on_gpu = format!("run case.toml --quiet --adapter {}", ADAPTER.name.split(' ').next().unwrap());
    // The first has cells far enough from its seams for their gradients to come early.
    for (mesh, text, line, tolerance) in
        [(tetrahedra([4, 16, 16]), &explicit, &on_gpu[..], 1e-12), (sector([6, 8, 6]), &implicit, RUN, 1e-8)]
    {
        let plain = prepared(mesh, "mesh.h5", text).on(1, RUN).expect(4, &[]);
        let wanted = plain.array("checkpoint.h5", "state");
        let looped = plain.on(1, &format!("{line} --loopback --profile")).expect(4, &[]);
        assert_near(&looped.array("checkpoint.h5", "state"), &wanted, tolerance);
        assert!(looped.out.contains("halo_send") && looped.out.contains("total_wait"), "{}", looped.out);
    }
}

#[test]
fn a_loopback_needs_one_rank_and_a_periodic_pair_and_its_halo_is_timed() {
    let text = format!("unsteady.end_time = 9\n{WAVES}{}", boundaries("slip", "xmin xmax ymin ymax"));
    let line = format!("{RUN} --loopback");
    let refused = prepared(squares([8, 8]), "mesh.h5", &text).on(1, &line).expect_once(2, "needs a periodic pair");
    let refused = refused.on(1, "adjoint case.toml --of cd --loopback").expect_once(2, "argument '--loopback'");
    let timed =
        refused.on(2, &line).expect_once(2, "a single rank").on(1, "bench --cubes 4 --backend cpu --loopback --json");
    // Of 64 cells, the 8 in the middle are at no seam.
    assert_eq!(timed.json()["halo_bytes"], 56 * 40);
    assert!(number(&timed.json()["halo_gb_per_s"]) > 0.0);
}
