-- Every migration runs unchanged on SQLite and PostgreSQL. ID_TEXT is text that sorts by bytes,
-- times are microseconds since 1970, and lists are JSON text.

CREATE TABLE store_facts (
    name ID_TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- A writer locks its organisation's row, which keeps the log gap-free and in commit order.
CREATE TABLE organisations (
    id ID_TEXT PRIMARY KEY,
    slug ID_TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    audit_count BIGINT NOT NULL
);

CREATE TABLE change_log (
    org ID_TEXT NOT NULL,
    revision BIGINT NOT NULL,
    previous_stamp BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    -- NULL for a commit so large that a node should load a snapshot instead.
    changes TEXT,
    PRIMARY KEY (org, revision)
);

CREATE TABLE roles (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    name TEXT NOT NULL,
    capabilities TEXT NOT NULL,
    PRIMARY KEY (org, id)
);

-- Departments and groups.
CREATE TABLE units (
    org ID_TEXT NOT NULL,
    kind ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    name TEXT NOT NULL,
    roles TEXT NOT NULL,
    source TEXT NOT NULL,
    deleted BOOLEAN NOT NULL,
    PRIMARY KEY (org, kind, id)
);

CREATE TABLE people (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    locale TEXT NOT NULL,
    timezone TEXT NOT NULL,
    department ID_TEXT,
    group_ids TEXT NOT NULL,
    roles TEXT NOT NULL,
    former TEXT NOT NULL,
    suspended BOOLEAN NOT NULL,
    disabled BOOLEAN NOT NULL,
    removed BOOLEAN NOT NULL,
    first_admin BOOLEAN NOT NULL,
    claims_expire_at BIGINT,
    PRIMARY KEY (org, id)
);

CREATE TABLE resources (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    owner ID_TEXT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    edition BIGINT NOT NULL,
    version BIGINT NOT NULL,
    org_wide BOOLEAN NOT NULL,
    allow_rules TEXT NOT NULL,
    deny_rules TEXT NOT NULL,
    PRIMARY KEY (org, id)
);

CREATE TABLE contents (
    org ID_TEXT NOT NULL,
    resource ID_TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (org, resource),
    FOREIGN KEY (org, resource) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

-- A skill's supporting files, and an artifact's one file.
CREATE TABLE files (
    org ID_TEXT NOT NULL,
    resource ID_TEXT NOT NULL,
    path ID_TEXT NOT NULL,
    size BIGINT NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (org, resource, path),
    FOREIGN KEY (org, resource) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE library_choices (
    org ID_TEXT NOT NULL,
    resource ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    choice TEXT NOT NULL,
    PRIMARY KEY (org, resource, person),
    FOREIGN KEY (org, resource) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE credentials (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    digest TEXT NOT NULL,
    name TEXT NOT NULL,
    opens TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    last_used_at BIGINT,
    PRIMARY KEY (org, id)
);

-- Who has ever signed in or held a token. They can no longer be invited.
CREATE TABLE first_sign_ins (
    org ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (org, person)
);

CREATE TABLE audit_entries (
    org ID_TEXT NOT NULL,
    position BIGINT NOT NULL,
    at BIGINT NOT NULL,
    actor ID_TEXT,
    credential ID_TEXT,
    action TEXT NOT NULL,
    resource ID_TEXT,
    subject ID_TEXT,
    flag TEXT,
    state_before TEXT,
    state_after TEXT,
    PRIMARY KEY (org, position)
);
CREATE INDEX audit_entries_by_resource ON audit_entries (org, resource, position) WHERE resource IS NOT NULL;
CREATE INDEX audit_entries_by_actor ON audit_entries (org, actor, position) WHERE actor IS NOT NULL;
