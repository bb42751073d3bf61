//! What is believed about a value or a file, how strongly, and why.

mod heuristics;
pub(crate) mod issued;
mod kinds;
pub(crate) mod names;
pub(crate) mod slips;
pub(crate) mod twins;
pub(crate) mod vocabulary;

pub use heuristics::{Heuristic, Heuristics};
pub(crate) use kinds::Evidence;

/// How far a belief can be trusted. The weakest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Strength {
    Guessed,
    /// From a sign that usually holds, such as a name that ends in `password`.
    Inferred,
    /// The project, the engine or the consumer's schema says so.
    Declared,
    /// It follows from the code and data in the repository.
    Proven,
}

impl Strength {
    pub fn name(self) -> &'static str {
        match self {
            Self::Guessed => "guessed",
            Self::Inferred => "inferred",
            Self::Declared => "declared",
            Self::Proven => "proven",
        }
    }
}
