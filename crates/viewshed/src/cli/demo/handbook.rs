use anyhow::Result;
use viewshed_service::Operator;

pub async fn load(_operator: &Operator) -> Result<()> {
    Ok(())
}
