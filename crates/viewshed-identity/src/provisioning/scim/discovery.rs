//! What a provider can learn before it sends anything.

use serde_json::{Value, json};
use viewshed_kernel::Service;

use super::schema::{self, Attribute, ENTERPRISE, Shape, Usage};
use super::search::MAX_RESULTS;
use super::{BASE, Kind};

const CORE: &str = "urn:ietf:params:scim:schemas:core:2.0";

pub fn configuration(service: &Service) -> Value {
    let (yes, no) = (json!({"supported": true}), json!({"supported": false}));
    let fields = json!({
        "patch": yes, "changePassword": no, "sort": no, "etag": no,
        "bulk": {"supported": false, "maxOperations": 0, "maxPayloadSize": 0},
        "filter": {"supported": true, "maxResults": MAX_RESULTS},
        "authenticationSchemes": [{
            "type": "oauthbearertoken",
            "name": "Bearer token",
            "description": "A service key with the scope scim",
        }],
    });
    described(service, "ServiceProviderConfig", "/ServiceProviderConfig", fields)
}

pub fn resource_types(service: &Service) -> Vec<Value> {
    let describe = |kind| {
        let schema::ResourceType { name, endpoint, urn, .. } = schema::resource_type(kind);
        let mut fields = json!({"id": name, "name": name, "endpoint": endpoint, "schema": urn});
        if kind == Kind::User {
            fields["schemaExtensions"] = json!([{"schema": ENTERPRISE, "required": false}]);
        }
        described(service, "ResourceType", &format!("/ResourceTypes/{name}"), fields)
    };
    [Kind::User, Kind::Group].map(describe).into()
}

pub fn schemas(service: &Service) -> Vec<Value> {
    let own = [Kind::User, Kind::Group].map(schema::resource_type);
    let own = own.into_iter().map(|own| (own.urn, own.name, own.attributes));
    let describe = |(urn, name, attributes): (&str, &str, &[Attribute])| {
        let attributes: Vec<_> = attributes.iter().map(attribute).collect();
        let fields = json!({"id": urn, "name": name, "attributes": attributes});
        described(service, "Schema", &format!("/Schemas/{urn}"), fields)
    };
    own.chain([(ENTERPRISE, "EnterpriseUser", schema::ENTERPRISE_ATTRIBUTES)])
        .map(describe)
        .collect()
}

/// One page of a list, whose first item is number `start` of `total`.
pub fn list(resources: &[String], start: usize, total: usize) -> String {
    let envelope = json!({
        "schemas": ["urn:ietf:params:scim:api:messages:2.0:ListResponse"],
        "totalResults": total,
        "startIndex": start,
        "itemsPerPage": resources.len(),
    });
    super::view::with_list(&envelope, "Resources", resources)
}

fn described(service: &Service, kind: &str, path: &str, mut fields: Value) -> Value {
    fields["schemas"] = json!([format!("{CORE}:{kind}")]);
    fields["meta"] = json!({"resourceType": kind, "location": service.link(BASE) + path});
    fields
}

fn attribute(described: &Attribute) -> Value {
    let Attribute { name, shape, usage } = *described;
    let mut fields = json!({
        "name": name,
        "type": match shape {
            Shape::Text | Shape::Exact => "string",
            Shape::Boolean => "boolean",
            Shape::Time => "dateTime",
            Shape::Reference(_) => "reference",
            Shape::Complex(_) | Shape::List(_) => "complex",
        },
        "multiValued": described.is_list(),
        "required": usage == Usage::Required,
        "caseExact": matches!(shape, Shape::Exact | Shape::Reference(_)),
        "mutability": match usage {
            Usage::Optional | Usage::Required => "readWrite",
            Usage::ReadOnly => "readOnly",
            Usage::Discarded => "writeOnly",
        },
        "returned": if usage == Usage::Discarded { "never" } else { "default" },
        "uniqueness": if usage == Usage::Required { "server" } else { "none" },
    });
    match shape {
        Shape::Reference(to) => fields["referenceTypes"] = json!([to]),
        Shape::Complex(parts) | Shape::List(parts) => {
            fields["subAttributes"] = parts.iter().map(attribute).collect();
        }
        _ => {}
    }
    fields
}
