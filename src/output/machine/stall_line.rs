//! Where a compressor's speed line ends in stall.

/// Flows that differ by less than this fraction are alike, as in choke.
const SAME_FLOW: f64 = 1e-4;

/// What one run of a speed line came to.
#[derive(Debug, Clone, Copy)]
pub enum Operation {
    Sound {
        mass_flow: f64,
        pressure_ratio: f64,
    },
    /// It diverged, its residuals stalled, or its flow reversed.
    Unstable,
    /// It tells nothing of stall, as when it ran out of steps.
    Unknown,
}

/// The last sound point before stall, if the line gets there. The line may be listed from either end.
pub fn last_before_stall(line: &[Operation]) -> Option<usize> {
    let of_sound = |(index, point): (usize, &Operation)| match *point {
        Operation::Sound { mass_flow, pressure_ratio } => Some((index, mass_flow, pressure_ratio)),
        Operation::Unstable | Operation::Unknown => None,
    };
    let mut sound: Vec<_> = line.iter().enumerate().filter_map(of_sound).collect();
    let is_less = |flow: f64, other: f64| flow < other * (1.0 - SAME_FLOW);
    let opens = is_less(sound.first()?.1, sound.last()?.1);
    if opens {
        sound.reverse();
    }
    let peak = sound.windows(2).find(|pair| is_less(pair[1].1, pair[0].1) && pair[1].2 < pair[0].2);
    let last = *sound.last()?;
    let beyond = if opens { &line[..last.0] } else { &line[last.0..] };
    let breaks_down = beyond.iter().any(|point| matches!(point, Operation::Unstable));
    let (index, _, pressure_ratio) = peak.map(|pair| pair[0]).or(breaks_down.then_some(last))?;
    (pressure_ratio > 1.0).then_some(index)
}

#[cfg(test)]
mod tests {
    use super::Operation::{Unknown, Unstable};
    use super::*;

    fn at(mass_flow: f64, pressure_ratio: f64) -> Operation {
        Operation::Sound { mass_flow, pressure_ratio }
    }

    #[test]
    fn a_line_ends_in_stall_where_it_breaks_down_or_its_pressure_ratio_falls_with_its_flow() {
        let (choke, design, peak) = (at(20.0, 1.1), at(19.0, 1.2), at(17.0, 1.25));
        for (line, wanted) in [
            (vec![choke, design, peak], None),
            (vec![choke, design, peak, Unknown], None),
            (vec![choke, design, peak, Unstable, Unstable], Some(2)),
            (vec![choke, design, peak, at(15.0, 1.22), Unstable], Some(2)),
            (vec![Unstable, choke, Unstable, design, peak], None),
            (vec![at(20.0, 1.1), at(19.99999, 1.05)], None),
            (vec![at(20.0, 0.5), at(19.0, 0.6), Unstable], None),
            (vec![Unstable, Unstable], None),
        ] {
            assert_eq!(last_before_stall(&line), wanted, "{line:?}");
            let backwards: Vec<_> = line.iter().rev().copied().collect();
            assert_eq!(last_before_stall(&backwards), wanted.map(|it| line.len() - 1 - it), "{backwards:?}");
        }
    }
}
