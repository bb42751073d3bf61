pub(crate) mod syntax;
