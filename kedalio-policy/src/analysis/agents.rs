//! Detects a command that starts a coding agent without its sandbox or its permissions.

use super::{Hazard, Walker};
use crate::Uncertainty;
use crate::programs::tools::{AGENT_ONLY_OPTIONS, SANDBOX_OFF_OPTIONS, SANDBOX_OFF_VALUES};
use crate::programs::{Flag, Invocation, Kind, Operands, Special};

impl<'a> Walker<'a, '_> {
    /// Looks for an agent that is started without its sandbox or its permissions.
    pub(super) fn agent(&mut self, invocation: &Invocation<'a>) {
        if invocation.program().special != Special::Agent {
            let is_agent_only = |flag: &Flag<'_>| AGENT_ONLY_OPTIONS.contains(&flag.name);
            if invocation.program().operands == Operands::Named
                && invocation.own_flags().iter().any(is_agent_only)
            {
                self.hazard(Hazard::SandboxOff);
            }
            return;
        }
        let mut is_unknown = invocation.may_hide_words();
        for flag in invocation.flags {
            let mut is_off = SANDBOX_OFF_OPTIONS.iter().any(|start| flag.name.starts_with(start));
            let modes = SANDBOX_OFF_VALUES.iter().find(|(option, _)| flag.is(option));
            if let Some((value, (_, modes))) = flag.value.zip(modes) {
                let text = value.text.replace([' ', '\t', '\n', '"', '\''], "");
                is_off |= modes.iter().any(|mode| text.contains(mode));
                is_unknown |= value.kind != Kind::Literal || text.contains('\\');
            }
            if is_off {
                return self.hazard(Hazard::SandboxOff);
            }
        }
        if is_unknown {
            self.unknown(Uncertainty::MayDisableSandbox);
        }
    }
}
