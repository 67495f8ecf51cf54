//! The columns of the table of boundary types, and how that table turns into Rust and into WGSL.

use super::BoundaryKind;

/// What the viscous terms see on a boundary face.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Diffusion {
    /// No gradient along the normal.
    Open,
    /// No shear stress and no heat flux.
    Frictionless,
    /// The gas has the wall's velocity. The wall law may apply.
    NoSlip,
    /// The gas goes on beyond it, with the face's state and scalars. Gradients are one-sided.
    Joined,
}

/// How the state inside a boundary face comes from that of its cell, at second order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reconstruction {
    /// Along the cell's limited gradient.
    Extrapolated,
    /// As on an interior face, with the cell's mirror image for its neighbour.
    Mirrored,
    /// Extrapolated, and then [`wall_limited`](super::characteristic::wall_limited).
    WallLimited,
    /// Extrapolated, and then [`outflow_limited`](super::characteristic::outflow_limited).
    OutflowLimited,
}

/// Declares the enum of boundary types, with a method for each column.
macro_rules! boundary_types {
    ($(#[$doc:meta])* $name:ident {
        $($(#[$variant_doc:meta])* $variant:ident => $file:ident, $diffusion:ident, $reconstruction:ident;)+
    }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            #[inline(always)]
            fn convective_flux<R: Real>(self, face: &BoundaryFace<R>, inside: Primitive<R>) -> FaceFlux<R> {
                match self { $(Self::$variant => $file::flux(face, inside),)+ }
            }

            /// The name of its file, and that file's twin.
            pub fn wgsl(self) -> [&'static str; 2] {
                match self { $(Self::$variant => [stringify!($file), wgsl!("physics/boundary/", stringify!($file))],)+ }
            }

            pub fn diffusion(self) -> Diffusion {
                match self { $(Self::$variant => Diffusion::$diffusion,)+ }
            }

            pub fn reconstruction(self) -> Reconstruction {
                match self { $(Self::$variant => Reconstruction::$reconstruction,)+ }
            }
        }
    };
}

pub(super) use boundary_types;

impl BoundaryKind {
    /// A constant for each type, and a test for each value of a column, such as `is_no_slip(kind)`.
    pub fn table_in_wgsl() -> String {
        let constants = Self::ALL.iter().map(|&kind| format!("const {kind:?} = {}u;\n", kind as u32));
        let test = |name: &str, holds: fn(Self) -> bool| {
            let bits: u32 = Self::ALL.iter().map(|&kind| u32::from(holds(kind)) << kind as u32).sum();
            format!("fn is_{name}(kind: u32) -> bool {{ return ({bits}u & (1u << kind)) != 0u; }}\n")
        };
        let tests = [
            test("frictionless", |kind| kind.diffusion() == Diffusion::Frictionless),
            test("no_slip", |kind| kind.diffusion() == Diffusion::NoSlip),
            test("joined", |kind| kind.diffusion() == Diffusion::Joined),
            test("mirrored", |kind| kind.reconstruction() == Reconstruction::Mirrored),
            test("wall_limited", |kind| kind.reconstruction() == Reconstruction::WallLimited),
            test("outflow_limited", |kind| kind.reconstruction() == Reconstruction::OutflowLimited),
        ];
        constants.chain(tests).collect()
    }

    /// Defines `boundary_convective_flux(face, inside)` for these types. Those of one file share a call, since each
    /// call is compiled apart.
    pub fn dispatch_in_wgsl(kinds: &[Self]) -> String {
        let mut cases = String::new();
        for (index, kind) in kinds.iter().enumerate() {
            let ([file, _], is_alike) = (kind.wgsl(), |other: &&Self| other.wgsl()[0] == kind.wgsl()[0]);
            if !kinds[..index].iter().any(|other| is_alike(&other)) {
                let labels: String = kinds.iter().filter(is_alike).map(|kind| format!("{kind:?}, ")).collect();
                cases += &format!("case {labels}: {{ found = {file}_flux(face, inside); }} ");
            }
        }
        format!(
            "fn boundary_convective_flux(face: BoundaryFace, inside: Primitive) -> FaceFlux \
             {{ var found: FaceFlux; switch face.kind {{ {cases}default: {{}} }} return found; }}"
        )
    }
}
