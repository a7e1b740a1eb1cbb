-- What a prompt, a skill or an agent's instructions said. The newest row is the latest save.
CREATE TABLE versions (
    org ID_TEXT NOT NULL,
    resource ID_TEXT NOT NULL,
    version BIGINT NOT NULL,
    saved_at BIGINT NOT NULL,
    saved_by ID_TEXT,
    -- A skill's supporting files, with their digests. NULL until those of `files` are first taken.
    files TEXT,
    text TEXT NOT NULL,
    PRIMARY KEY (org, resource, version),
    FOREIGN KEY (org, resource) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

-- The contents that have left a skill's folder, once each however many versions had them.
CREATE TABLE former_files (
    org ID_TEXT NOT NULL,
    resource ID_TEXT NOT NULL,
    digest ID_TEXT NOT NULL,
    last_version BIGINT NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (org, resource, digest),
    FOREIGN KEY (org, resource) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

INSERT INTO versions (org, resource, version, saved_at, files, text)
SELECT c.org, c.resource, 1, r.updated_at,
    CASE WHEN EXISTS (SELECT 1 FROM files f WHERE f.org = c.org AND f.resource = c.resource)
        THEN NULL ELSE '[]' END,
    c.text
FROM contents c JOIN resources r ON r.org = c.org AND r.id = c.resource;

INSERT INTO versions (org, resource, version, saved_at, files, text)
SELECT a.org, a.id, 1, r.updated_at, '[]', a.instructions
FROM agents a JOIN resources r ON r.org = a.org AND r.id = a.id WHERE a.instructions <> '';

-- A conversation that a person's own client began. It has no member unless it needs an approval.
CREATE TABLE client_calls (
    org ID_TEXT NOT NULL,
    conversation ID_TEXT NOT NULL,
    -- When it is deleted at the latest. NULL once it has its member.
    ends_at BIGINT,
    -- The earlier messages that the client sent, if it sent any.
    history TEXT,
    PRIMARY KEY (org, conversation),
    FOREIGN KEY (org, conversation) REFERENCES conversations (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
