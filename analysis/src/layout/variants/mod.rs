//! Lays output out as the whole documents that a real render can give: one for each set of arms that can hold together.
//!
//! `tree` is the output in the form that the rest works on, `build` and `holes` make it, `goals` says which arms must
//! meet in some document, `plan` packs those into few variants, and `sheet` writes one.

mod build;
mod goals;
mod holes;
mod plan;
mod sheet;
mod tree;

pub(crate) use plan::{Lean, Plan, Variant};
pub(crate) use sheet::{Origin, Sheet};
pub(crate) use tree::{Content, Form, Patch, Pick, Tree};
