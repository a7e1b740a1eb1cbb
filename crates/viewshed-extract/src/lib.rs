//! Turns a document into passages for Viewshed.
