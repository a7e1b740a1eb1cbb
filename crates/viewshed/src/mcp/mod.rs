pub fn routes(_service: &viewshed_service::Service) -> axum::Router<viewshed_service::Service> {
    axum::Router::new()
}
