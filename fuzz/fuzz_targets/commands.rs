//! Fuzzes teams and assignments: the input makes the simulator's random choices of commands.

#![no_main]

use kedalio_testkit::simulator::{Dice, Simulation};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let rolls: Vec<_> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    let mut simulation = Simulation::new(Dice::new(rolls.into_iter()), None);
    while !simulation.dice.is_exhausted {
        simulation.step();
    }
    simulation.drain();
});
