//! Who may see, edit and share what: Viewshed's model, decision and index, with no I/O.
