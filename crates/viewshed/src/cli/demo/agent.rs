use anyhow::Result;
use tokio::net::TcpListener;
use viewshed_service::Operator;

/// `listener` is on loopback, and outbound calls may reach it.
pub async fn start(_operator: &Operator, _listener: TcpListener) -> Result<()> {
    Ok(())
}
