//! Support for the suites that drive the real binary.
