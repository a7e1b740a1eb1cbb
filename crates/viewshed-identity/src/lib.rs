//! Who is in an organisation, how they sign in, and how the directory is filled from outside.

pub mod credentials;
pub mod directory;
pub mod organisations;
pub mod provisioning;
pub mod sso;
pub mod transfer;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use viewshed_core::Change;
use viewshed_kernel::access::Writer;
use viewshed_kernel::{Result, Subject};

#[derive(Default)]
pub struct Identity {
    issuers: sso::Issuers,
}

impl Subject for Identity {
    fn on_changes<'a>(
        &'a self,
        writer: &'a Writer,
        changes: &'a mut [Change],
    ) -> BoxFuture<'a, Result<()>> {
        let both = async {
            sso::on_changes(writer, changes).await?;
            provisioning::on_changes(writer, changes).await
        };
        both.boxed()
    }
}
