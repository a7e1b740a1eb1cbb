-- What an identity provider sent about a person or group, beyond what the directory holds.
CREATE TABLE scim_records (
    org ID_TEXT NOT NULL,
    kind ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    document TEXT NOT NULL,
    -- A deleted user is kept, so that the same externalId revives the same person.
    deleted BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    modified_at BIGINT NOT NULL,
    PRIMARY KEY (org, kind, id)
);
CREATE INDEX scim_records_deleted ON scim_records (org, deleted, id) WHERE deleted;

-- The values by which a record is looked up, as `attribute:value`.
CREATE TABLE scim_terms (
    org ID_TEXT NOT NULL,
    kind ID_TEXT NOT NULL,
    term ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    PRIMARY KEY (org, kind, term, id)
);

CREATE TABLE user_type_groups (
    org ID_TEXT NOT NULL,
    user_type ID_TEXT NOT NULL,
    group_id ID_TEXT NOT NULL,
    PRIMARY KEY (org, user_type)
);
