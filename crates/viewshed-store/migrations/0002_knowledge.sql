-- `base` is a knowledge base's id, or `memory/` and a person's id. No id holds a slash.

CREATE TABLE sources (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    base ID_TEXT NOT NULL,
    url TEXT NOT NULL,
    tenant TEXT NOT NULL,
    client_id TEXT NOT NULL,
    sealed_secret BLOB NOT NULL,
    drive TEXT NOT NULL,
    folder TEXT NOT NULL,
    interval_minutes BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    delta_link TEXT,
    due_at BIGINT NOT NULL,
    lease ID_TEXT,
    lease_until BIGINT,
    synced_at BIGINT,
    error TEXT,
    PRIMARY KEY (org, id)
);
CREATE INDEX sources_by_base ON sources (org, base);

-- The whole library's tree, because a folder that is moved in does not announce its contents.
-- `path` and `outcome` are set for the files within the source's folder.
CREATE TABLE source_items (
    org ID_TEXT NOT NULL,
    source ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    parent TEXT NOT NULL,
    name TEXT NOT NULL,
    version TEXT,
    size BIGINT NOT NULL,
    path ID_TEXT,
    outcome TEXT,
    detail TEXT,
    PRIMARY KEY (org, source, id),
    FOREIGN KEY (org, source) REFERENCES sources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE documents (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    base ID_TEXT NOT NULL,
    name ID_TEXT NOT NULL,
    folded_name ID_TEXT NOT NULL,
    size BIGINT NOT NULL,
    digest TEXT NOT NULL,
    passages BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    source ID_TEXT,
    source_item ID_TEXT,
    PRIMARY KEY (org, id)
);
CREATE INDEX documents_by_base ON documents (org, base, folded_name, id);
CREATE UNIQUE INDEX documents_by_upload ON documents (org, base, name) WHERE source IS NULL;
CREATE UNIQUE INDEX documents_by_source ON documents (org, source, source_item) WHERE source IS NOT NULL;

CREATE TABLE document_files (
    org ID_TEXT NOT NULL,
    document ID_TEXT NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (org, document),
    FOREIGN KEY (org, document) REFERENCES documents (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

-- A passage without a document is a statement. `position` counts across the organisation, so it
-- never leaves the server.
CREATE TABLE passages (
    org ID_TEXT NOT NULL,
    position BIGINT NOT NULL,
    id ID_TEXT NOT NULL,
    base ID_TEXT NOT NULL,
    document ID_TEXT,
    location TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    conversation TEXT,
    agent ID_TEXT,
    sources TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (org, position),
    FOREIGN KEY (org, document) REFERENCES documents (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE UNIQUE INDEX passages_by_id ON passages (org, id);
CREATE INDEX passages_by_document ON passages (org, document, position);
CREATE INDEX statements_by_base ON passages (org, base, created_at, id) WHERE document IS NULL;
CREATE INDEX statements_by_expiry ON passages (expires_at) WHERE expires_at IS NOT NULL;

-- What each node's search index follows. An entry comes after the passages that it adds.
CREATE TABLE passage_log (
    org ID_TEXT NOT NULL,
    position BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    removals TEXT NOT NULL,
    PRIMARY KEY (org, position)
);
