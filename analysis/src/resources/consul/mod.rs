//! consul-template's `template` block and its render, which Vault Agent and Nomad embed.

pub(crate) mod scope;
pub(crate) mod stanza;
