//! A connected app's content.

use crate::access::{Locked, Read, Write};
use crate::{Authorized, Error, Result, Service};

#[derive(Debug, serde::Serialize, utoipa::ToSchema)]
pub struct AppContent {}

pub(crate) struct AppInput {}

pub(crate) fn check(
    _service: &Service,
    _url: String,
    _secret: Option<Option<String>>,
) -> Result<AppInput> {
    Err(Error::invalid("a connected app takes no content"))
}

pub(crate) async fn save(_proof: &Locked<'_, Write>, _input: AppInput) -> Result<()> {
    Ok(())
}

pub(crate) async fn load(_proof: &Authorized<Read>) -> Result<Option<AppContent>> {
    Ok(None)
}
