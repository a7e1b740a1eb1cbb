ALTER TABLE people ADD COLUMN ends_at BIGINT;

-- `owners` and `types` are NULL for all. `exceptions` lists the resources that a reviewer freed.
CREATE TABLE standing_denies (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    owners TEXT,
    types TEXT,
    deny TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    created_by ID_TEXT,
    exceptions TEXT NOT NULL,
    PRIMARY KEY (org, id)
);
