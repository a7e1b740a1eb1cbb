pub fn routes() -> axum::Router<viewshed_service::Service> {
    axum::Router::new()
}
