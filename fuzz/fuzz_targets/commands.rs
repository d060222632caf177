//! The simulator, with the input for its dice: any sequence of commands to teams and assignments.

#![no_main]

#[allow(dead_code, reason = "planted faults and reports are for the simulator's own tests")]
#[path = "../../kedalio-core/tests/simulator/simulation/mod.rs"]
mod simulation;

use self::simulation::{Dice, Simulation};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let rolls: Vec<_> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    let mut simulation = Simulation::new(Dice::new(rolls.into_iter()), None);
    while !simulation.dice.is_spent {
        simulation.step();
    }
    simulation.calm();
});
