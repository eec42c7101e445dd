//! Reading what earlier releases stored.

pub(super) mod texts;
