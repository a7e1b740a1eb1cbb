-- Whose account a call to a connected app carries, and which of its tools may run unasked.

ALTER TABLE connected_apps ADD COLUMN epoch TEXT NOT NULL DEFAULT '';
ALTER TABLE connected_apps ADD COLUMN auth TEXT NOT NULL DEFAULT 'shared';
ALTER TABLE connected_apps ADD COLUMN auth_settled BOOLEAN NOT NULL DEFAULT TRUE;
ALTER TABLE connected_apps ADD COLUMN header TEXT NOT NULL DEFAULT 'Authorization';
ALTER TABLE connected_apps ADD COLUMN scheme TEXT NOT NULL DEFAULT 'Bearer';
ALTER TABLE connected_apps ADD COLUMN client_id TEXT;
ALTER TABLE connected_apps ADD COLUMN sealed_client_secret BLOB;
ALTER TABLE connected_apps ADD COLUMN issuer TEXT;
ALTER TABLE connected_apps ADD COLUMN sign_in_host TEXT;
ALTER TABLE connected_apps ADD COLUMN left_out TEXT NOT NULL DEFAULT '[]';
ALTER TABLE connected_apps ADD COLUMN policies TEXT NOT NULL DEFAULT '{}';

-- In both tables, the id is a digest of the app and the person.
CREATE TABLE app_connections (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    app ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    epoch TEXT NOT NULL,
    sealed_secret BLOB NOT NULL,
    stamp ID_TEXT NOT NULL,
    claimed_until BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (org, id),
    FOREIGN KEY (org, app) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX app_connections_by_app ON app_connections (org, app);
CREATE INDEX app_connections_by_person ON app_connections (org, person);

CREATE TABLE app_sign_ins (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    app ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    epoch TEXT NOT NULL,
    state_digest TEXT NOT NULL,
    sealed_secret BLOB NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (org, id),
    FOREIGN KEY (org, app) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX app_sign_ins_by_state ON app_sign_ins (org, app, state_digest);
