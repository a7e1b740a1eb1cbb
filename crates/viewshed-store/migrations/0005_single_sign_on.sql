-- An organisation's OpenID Connect provider. The issuer and the switch repeat what `settings`
-- holds, because an access token is traced to its organisation by them.
CREATE TABLE sso_providers (
    org ID_TEXT PRIMARY KEY,
    issuer ID_TEXT NOT NULL,
    enabled BOOLEAN NOT NULL,
    settings TEXT NOT NULL,
    sealed_secret BLOB
);
CREATE INDEX sso_providers_by_issuer ON sso_providers (issuer);

-- The one account at the provider that signs in as a person.
CREATE TABLE sso_pins (
    org ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    issuer ID_TEXT NOT NULL,
    subject ID_TEXT NOT NULL,
    PRIMARY KEY (org, person),
    UNIQUE (org, issuer, subject)
);

-- The group that each value of the groups claim stands for.
CREATE TABLE sso_groups (
    org ID_TEXT NOT NULL,
    value ID_TEXT NOT NULL,
    group_id ID_TEXT NOT NULL,
    PRIMARY KEY (org, value)
);

-- When a person last became inactive. Access tokens from before then stay dead.
CREATE TABLE sso_cutoffs (
    org ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (org, person)
);

-- The latest refusals and test sign-ins, for the admin.
CREATE TABLE sso_attempts (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    at BIGINT NOT NULL,
    outcome ID_TEXT NOT NULL,
    attempt TEXT NOT NULL,
    PRIMARY KEY (org, id)
);
