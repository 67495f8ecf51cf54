//! Runs the kernels' own Rust on dual numbers, which gives the exact derivative of any list of launches.

use super::{Cpu, Instructions, Store};
use crate::backend::{Field, Launch, Values};
use crate::math::Dual;

impl Cpu {
    /// As [`Device::differentiate`](crate::backend::Device::differentiate), on a copy of these fields.
    pub fn differentiate(
        &self,
        fields: &[Field],
        order: &[Launch],
        seeds: &[(Field, Vec<f64>)],
        output: Field,
    ) -> Vec<f64> {
        let mut store = Store::new(Instructions::default());
        for &field in fields {
            let mut values = Values::zeros(field.element, field.rows * field.row.width());
            values.bytes_mut().copy_from_slice(&self.store.read(field));
            if let Values::F64(numbers) = &mut values {
                let seed = seeds.iter().find(|(seeded, _)| seeded.id == field.id).map_or(&[][..], |(_, seed)| seed);
                let derivatives = seed.iter().copied().chain(std::iter::repeat(0.0));
                *numbers =
                    numbers.iter().zip(derivatives).flat_map(|(&value, derivative)| [value, derivative]).collect();
            }
            store.put(field, values);
        }
        order.iter().for_each(|launch| self.launches[launch.0].0.run_on_duals(&store));
        store.read::<Dual>(output).iter().map(|number| number.derivative).collect()
    }
}

impl From<Dual> for f64 {
    fn from(number: Dual) -> Self {
        number.value
    }
}
