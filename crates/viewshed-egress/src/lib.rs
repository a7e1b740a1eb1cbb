//! Viewshed's one outbound HTTP client, with its address guard and webhook signing.
