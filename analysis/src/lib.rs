//! Turns a snapshot of a project into findings and fixes. It touches no disk, protocol or clock.
//!
//! This crate is internal to renderlint: its interface may change in any release.

mod escape;
mod formats;
