//! Viewshed's use cases: the only way from a door to data.
