-- Vectors that can be compared with each other. `probes` is what the model made of some fixed
-- texts, which tells apart the variants that one name may stand for. `model` is NULL once no node
-- has used the space for long, until its vectors have been deleted.
CREATE TABLE vector_spaces (
    id ID_TEXT NOT NULL PRIMARY KEY,
    model TEXT,
    variant BIGINT NOT NULL,
    probes BLOB NOT NULL,
    used_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX vector_spaces_by_model ON vector_spaces (model, variant);

-- The last revision that was given to a row of `vectors`.
CREATE TABLE vector_heads (
    space ID_TEXT NOT NULL,
    org ID_TEXT NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (space, org)
);

-- The vectors of some neighbouring `passages` of one edition or statement, end to end.
-- `position` is that of the last. An edition's are made in order, so its last row says how far it is.
CREATE TABLE vectors (
    org ID_TEXT NOT NULL,
    position BIGINT NOT NULL,
    space ID_TEXT NOT NULL,
    passages BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (org, position, space),
    FOREIGN KEY (org, position) REFERENCES passages (org, position) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX vectors_by_revision ON vectors (space, org, revision, position, passages);
